/** Clears the way for an imported skill: delivery never writes over a folder that is someone else's. */
import { realpathSync, rmSync } from "node:fs";
import path from "node:path";
import { AGENTS } from "../../agents/agents.ts";
import { unique } from "../../core/base/collections.ts";
import { type Diagnostic, startOf, warning } from "../../core/base/diagnostics.ts";
import type { Files } from "../../core/records/files.ts";
import type { SkillControl } from "../../core/records/snapshot.ts";
import { named } from "../../core/skills/arrival.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { readWorkingTree } from "../../git/working-tree.ts";
import { realPathOf } from "../../machine/checkout.ts";
import { entryAt, fingerprintAt, fingerprintOf } from "../../machine/skill-copies.ts";
import { markedFolders, removeEmptyParents } from "../../machine/skill-folders.ts";
import type { SkillSource } from "./skill-source.ts";

export interface Adoption {
  /** The agents' folders that the skill has left, from the repository's root. */
  moved: string[];
  diagnostics: Diagnostic[];
}

/** A skill's folder where some agent loads it. */
const LOADED = /(^|\/)\.(?!thymus\/)[^/]+\/skills\/[^/]+$/;

/** Tells whether a skill is read from one of this checkout's agent folders, and is neither thymus's copy nor a clone. */
export function isAdoptable(checkout: string, { onDisk = "" }: SkillSource): boolean {
  const root = realpathSync(checkout);
  if (!onDisk.startsWith(root + path.sep) || !LOADED.test(onDisk)) return false;
  return !markedFolders(root).includes(onDisk) && !entryAt(path.join(onDisk, ".git"));
}

/**
 * Removes the original of a skill that was imported from one of this checkout's agent folders, with the links to it and
 * its exact copies. Only files that now stand under `.thymus/` go. Whatever else is in the way is named.
 */
export function adoptInPlace(checkout: string, source: SkillSource, skill: SkillControl): Adoption {
  const { onDisk = "", files } = source;
  const root = realpathSync(checkout);
  const isInside = (folder: string): boolean => folder.startsWith(root + path.sep);
  const shown = (folder: string): string => path.relative(root, folder);
  const parents = Object.values(AGENTS).map(({ skillFolder }) => realPathOf(path.join(root, skillFolder)));
  const sitesOf = (name: string): string[] =>
    unique(parents.filter(isInside).map((each) => path.join(each, name)));
  const moved: string[] = [];
  if (isAdoptable(root, source)) {
    const original = fingerprintAt(onDisk);
    const others = [...sitesOf(path.basename(onDisk)), ...sitesOf(skill.id)];
    const same = [...unique(others).filter((site) => site !== onDisk), onDisk].filter(
      (site) => entryAt(site) && (realPathOf(site) === onDisk || fingerprintAt(site) === original),
    );
    for (const site of same) removeImported(root, site, files, skill);
    moved.push(...same.map(shown).sort());
  }
  const diagnostics = sitesOf(skill.id)
    .filter((site) => entryAt(site) && fingerprintAt(site) !== fingerprintOf([]))
    .map((site) => {
      const message = `What is in ${shown(site)} will keep ${skill.key} from being delivered there.`;
      return warning(startOf(shown(site)), "in-the-way", message, "Remove it before you enable the skill.");
    });
  if (!isInside(onDisk) && LOADED.test(onDisk) && !entryAt(path.join(onDisk, "../../../.git"))) {
    const message = "Agents on this machine may load this personal copy in place of the governed one.";
    const at = startOf(path.join(onDisk, SKILL_FILE));
    diagnostics.push(warning(at, "in-the-way", message, "Remove it once the skill is enabled."));
  }
  return { moved, diagnostics };
}

function removeImported(root: string, site: string, imported: Files, skill: SkillControl): void {
  if (entryAt(site)?.isSymbolicLink()) {
    rmSync(site);
    return removeEmptyParents(root, site);
  }
  // SKILL.md goes last, so that an interrupted import can be repeated.
  const names = [...imported.keys()].sort((a, b) => Number(a === SKILL_FILE) - Number(b === SKILL_FILE));
  for (const [inner, file] of named(readWorkingTree(site, names), skill.id)) {
    if (file.oid !== skill.files.get(inner)?.oid) continue;
    rmSync(path.join(site, inner));
    removeEmptyParents(root, path.join(site, inner));
  }
}
