/** The three ways in which a person hands over a changed control: the checkout, a path, or an editor. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import { series } from "../../core/base/words.ts";
import { isRegular, mergeFiles } from "../../core/changes/merge.ts";
import { filesOfControl, isSkillRecord } from "../../core/records/layout.ts";
import { removalOf } from "../../core/rollout/plan.ts";
import { fileHash } from "../../core/records/content-hash.ts";
import {
  changedPaths,
  fileOf,
  type Files,
  ROOT,
  type TreeFile,
  withEdits,
} from "../../core/records/files.ts";
import type { Control, Snapshot } from "../../core/records/snapshot.ts";
import { findIgnored, isSet, withoutIgnored } from "../../git/committable.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { openRepository } from "../../git/local-repository.ts";
import { git } from "../../git/run.ts";
import { applyEdits, heldInMemory, readWorkingTree } from "../../git/working-tree.ts";
import type { Carried } from "./pending-move.ts";
import type { ProposalBase } from "./propose-change.ts";

/** Loads the default branch's files of a control, with whatever this checkout has changed in them. */
export async function loadCheckoutDraft(
  root: string,
  base: ProposalBase,
  working: Snapshot,
  ref: string,
): Promise<{ draft: Files; touched: Carried }> {
  const repository = openRepository(root);
  const fork = await repository.mergeBase("HEAD", base.commit);
  const common = filesOfControl(fork ? await repository.readFiles(fork, [ROOT]) : new Map(), ref, "both");
  const onDisk = heldInMemory(await withoutIgnored(root, filesOfControl(working.files, ref, "both"), common));
  const ours = await settled(root, onDisk, common);
  const { files, conflicts } = mergeFiles(common, filesOfControl(base.snapshot.files, ref, "both"), ours);
  if (conflicts.length > 0) {
    const hint = "Set your change aside, pull, and make it again.";
    throw new ThymusError(`${series(conflicts)} has changed both here and on ${base.branch}.`, hint);
  }
  // A deleted file is named too, so that it comes back with the rest.
  const touched = changedPaths(common, ours).map((name) => [name, onDisk.get(name)?.oid ?? null] as const);
  return { draft: files, touched: Object.fromEntries(touched) };
}

/** Loads a control's files, with its newest version replaced by a policy's file or a skill's folder. */
export async function loadDraftFrom(
  root: string,
  source: string,
  { files }: Snapshot,
  control: Control,
): Promise<Files> {
  const wanted = control.kind === "skill" ? "folder" : "file";
  if (!existsSync(source) || statSync(source).isDirectory() !== (wanted === "folder")) {
    throw new ThymusError(`${source} is not a ${wanted}.`, `Give the changed ${control.kind}'s ${wanted}.`);
  }
  const current = filesOfControl(files, control.key);
  const name = path.basename(source);
  const target = control.kind === "skill" ? `${ROOT}/${control.key}` : control.path;
  const found = [...readWorkingTree(path.dirname(source), [name])].map(
    ([inner, file]) => [inner.slice(name.length), file] as const,
  );
  const hidden =
    control.kind === "skill"
      ? await hiddenIn(
          root,
          source,
          found.map(([inner]) => inner.slice(1)),
        )
      : [];
  const offered = found
    .filter(([inner]) => current.has(target + inner) || !hidden.includes(inner.slice(1)))
    .map(([inner, file]) => [target + inner, file] as const);
  const given = await withoutIgnored(root, new Map(offered), current);
  // A plain Agent Skill has no record of its own, and keeps the one that it has here.
  const hasRecord = [...given.keys()].some((each) => isSkillRecord(each.slice(`${target}/`.length)));
  const replaced = removalOf(current).filter(([each]) => hasRecord || each !== control.path);
  const edits = new Map<string, TreeFile | null>([...replaced, ...(await settled(root, given, current))]);
  return withEdits(filesOfControl(files, control.ref, "both"), edits);
}

/** Lists what a skill's folder ignores by its own rules. A delivered copy hides all of itself, which tells nothing. */
async function hiddenIn(root: string, folder: string, names: string[]): Promise<string[]> {
  const ignored = await findIgnored(root, names, folder);
  return ignored.has(SKILL_FILE) ? [] : [...ignored.keys()];
}

/** Writes the control's newest version to a new temporary folder, where `copy` is the file or folder to change. */
export function writeScratchCopy(
  { files }: Snapshot,
  control: Control,
): { copy: string; discard: () => void } {
  const scratch = mkdtempSync(path.join(tmpdir(), "thymus-edit-"));
  const schemas = [...files].filter(([name]) => name.startsWith(`${ROOT}/schemas/`));
  applyEdits(scratch, new Map([...schemas, ...filesOfControl(files, control.key)]));
  return {
    copy: path.join(scratch, control.kind === "skill" ? `${ROOT}/${control.key}` : control.path),
    discard: () => rmSync(scratch, { recursive: true, force: true }),
  };
}

/** Opens the editor that Git would, and waits for it. */
export async function openEditor(root: string, file: string): Promise<void> {
  const editor = await git(root, ["var", "GIT_EDITOR"]);
  const { status } = spawnSync("sh", ["-c", `${editor} "$@"`, editor, file], { stdio: "inherit" });
  if (status !== 0)
    throw new ThymusError(`The editor (${editor}) failed.`, "Set VISUAL or EDITOR, or use --from.");
}

/** Read once, and unchanged from `known` where only line endings differ, or a mode that Git is told not to trust. */
async function settled(root: string, files: Files, known: Files): Promise<Files> {
  const trustsModes = await isSet(root, "core.fileMode", true);
  return new Map(
    [...files].map(([name, file]) => {
      const old = known.get(name);
      const recorded = isRegular(old) ? old.mode : "file";
      const mode = trustsModes || !isRegular(file) ? file.mode : recorded;
      const same = old?.mode === mode && fileHash(old) === fileHash(file);
      return [name, same ? old : fileOf(file.read(), mode)];
    }),
  );
}
