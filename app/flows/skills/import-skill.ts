/** Brings someone else's skill into the working tree, with its origin and the permissions that it needs. */
import path from "node:path";
import { type Diagnostic, startOf, warning } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import type { Config } from "../../core/records/config.ts";
import { skillKeyIn } from "../../core/records/control-key.ts";
import { ROOT } from "../../core/records/files.ts";
import { isSkillRecord } from "../../core/records/layout.ts";
import { admitsOlder, requireReadable } from "../../core/records/min-version.ts";
import { named, skillNameFrom, someOf } from "../../core/skills/arrival.ts";
import { theirRecord } from "../../core/skills/author.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { isSkillName, NAME_RULE, parseSkillText, type SkillText } from "../../core/skills/front-matter.ts";
import { leastFor, type Want, wantsOf } from "../../core/skills/least-privilege.ts";
import { describeSource, filesHash, type Provenance } from "../../core/skills/origin.ts";
import { withoutCredentials } from "../../git/run.ts";
import type { WorkingSnapshot } from "../snapshots/working-snapshot.ts";
import { adoptInPlace, isAdoptable } from "./adopt-skill.ts";
import { type Added, addSkill, type SkillRequest } from "./author-skill.ts";
import { loadSkillSource, type SkillAddress, type SkillSource } from "./skill-source.ts";

export interface ImportRequest extends SkillRequest {
  /** Its name here, in place of its own. */
  name?: string;
  /** A person's words for where a folder came from. */
  source?: string;
}

export interface Imported extends Added {
  wants: Want[];
  /** The agents' folders that it was moved out of. */
  moved: string[];
}

/** The first release that reads more of an origin than its `source`. */
export const PROVENANCE = { what: "a skill's commit", since: "0.2.0", again: "run the command again" };

export async function importSkill(
  working: WorkingSnapshot,
  address: SkillAddress,
  request: ImportRequest,
): Promise<Imported> {
  const { config } = working.snapshot;
  const source = await loadSkillSource(working.root, address);
  const { shownAs } = source;
  const text = parseSkillText(`${shownAs}/${SKILL_FILE}`, source.files.get(SKILL_FILE));
  if (Array.isArray(text)) return { diagnostics: text, wants: [], moved: [] };
  const id = request.name ?? skillNameFrom(text.name) ?? skillNameFrom(path.basename(shownAs)) ?? "";
  if (!isSkillName(id))
    throw new ThymusError(`"${id}" is not a skill's name.`, `${NAME_RULE} Give one with --name.`);

  const files = named(source.files, id);
  const wants = wantsOf(files, config);
  const origin = originOf(source, id, request, config);
  const known = working.snapshot.controls.get(skillKeyIn(id));
  const isHalfMoved =
    known?.kind === "skill" &&
    known.record.origin.source === origin.source &&
    isAdoptable(working.root, source) &&
    [...files].every(([inner, file]) => file.oid === (known.files.get(inner) ?? file).oid);
  const added = isHalfMoved
    ? { skill: known, diagnostics: [] }
    : await addSkill(working, files, { ...request, id, origin, proposed: leastFor(wants) }, source.tracked);
  if (!added.skill) {
    const atSource = (file: string): string => file.replace(`${ROOT}/${skillKeyIn(id)}`, () => shownAs);
    const diagnostics = added.diagnostics.map((each) => ({ ...each, file: atSource(each.file) }));
    return { diagnostics, wants, moved: [] };
  }
  const { moved, diagnostics } = adoptInPlace(working.root, source, added.skill);
  const changes = [...changesOnTheWay(source, text, request.name === undefined ? id : text.name)];
  return {
    skill: added.skill,
    diagnostics: [...changes, ...added.diagnostics, ...diagnostics],
    wants,
    moved,
  };
}

function originOf(source: SkillSource, id: string, request: ImportRequest, config: Config): Provenance {
  const { onDisk, files, committed = files } = source;
  if (onDisk === undefined) requireReadable(config, PROVENANCE);
  if (onDisk === undefined && request.source !== undefined)
    throw new ThymusError("--source is for a folder.", "Leave it out: the URL and the commit are recorded.");
  const stated = request.source && withoutCredentials(request.source);
  if (admitsOlder(config, PROVENANCE.since)) return { source: stated ?? describeSource(source.origin) };
  return stated === undefined
    ? { ...source.origin, files_hash: filesHash(named(committed, id)) }
    : { source: stated, files_hash: filesHash(named(files, id)) };
}

/** Tells of each way in which the skill is no longer as its author left it. */
function* changesOnTheWay(
  { files, ignored, shownAs }: SkillSource,
  text: SkillText,
  id: string,
): Generator<Diagnostic> {
  if (text.name !== id) {
    const message = `Its name is now "${id}", as agents must agree on it and its folder.`;
    yield warning(text.locate("name"), "renamed", message, NAME_RULE);
  }
  if (ignored[0] !== undefined) {
    const message = `${someOf(ignored)} stayed behind, as the folder's .gitignore asks.`;
    yield warning(
      startOf(`${shownAs}/${ignored[0]}`),
      "left-out",
      message,
      "Copy what the skill needs, and seal it.",
    );
  }
  const foreign = [...files.keys()].find(isSkillRecord);
  if (foreign !== undefined && !theirRecord(files)) {
    const message = `${foreign} stayed behind: it is no record of thymus, which needs that name for its own.`;
    yield warning(
      startOf(`${shownAs}/${foreign}`),
      "left-out",
      message,
      "If the skill needs it, copy it under another name.",
    );
  }
}
