/** Adds a skill to the working tree, if it is valid, or seals one. */
import { type Diagnostic, errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { isCentre } from "../../core/central/followers.ts";
import { skillKeyIn, stemOf } from "../../core/records/control-key.ts";
import { type Files, ROOT, sameFile, withEdits } from "../../core/records/files.ts";
import { classifyPath, controlPath, isSkillRecord } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { isSealed, type SkillControl, skillsOf, type Snapshot } from "../../core/records/snapshot.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { checkUndelivered } from "../../core/skills/arrival.ts";
import { type Authoring, draftSkill, governed } from "../../core/skills/author.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { isSkillName, NAME_RULE } from "../../core/skills/front-matter.ts";
import { sealedRecord } from "../../core/skills/seal.ts";
import { checkSecrets } from "../../core/skills/secrets.ts";
import { findIgnored, markForAdding } from "../../git/committable.ts";
import { findRemote, projectOf } from "../../git/remote.ts";
import { applyEdits } from "../../git/working-tree.ts";
import { checkoutsAround } from "../../machine/checkout.ts";
import { findUncommittable } from "../snapshots/uncommittable.ts";
import { withSkillsAsCommitted, type WorkingSnapshot } from "../snapshots/working-snapshot.ts";

export type SkillRequest = Pick<Authoring, "now" | "tools" | "incidents" | "agent">;

export interface Added {
  /** Absent when it was refused. */
  skill?: SkillControl;
  diagnostics: Diagnostic[];
}

function noSuchSkill(snapshot: Snapshot, name: string): ThymusError {
  const names = skillsOf(snapshot).map(({ key }) => stemOf(key));
  const hint = didYouMean(name, names, `Skills are the folders in ${ROOT}/skills/.`);
  return new ThymusError(`There is no skill "${name}".`, hint);
}

export function requireSkill(snapshot: Snapshot, name: string): SkillControl {
  const skill = snapshot.controls.get(skillKeyIn(name));
  if (skill?.kind !== "skill") throw noSuchSkill(snapshot, name);
  return skill;
}

export function newSkill(
  working: WorkingSnapshot,
  id: string,
  description: string,
  request: SkillRequest,
): Promise<Added> {
  if (!isSkillName(id)) throw new ThymusError(`"${id}" is not a skill's name.`, NAME_RULE);
  return addSkill(working, draftSkill(id, description), { ...request, id });
}

/**
 * Writes a skill's files with a sealed record, unless it is invalid. Files that are `tracked` where they come from are
 * part of it even if this repository would ignore them. Any other that it ignores is written, but left out of the skill.
 */
export async function addSkill(
  { root, snapshot }: WorkingSnapshot,
  given: Files,
  request: Omit<Authoring, "project">,
  tracked: readonly string[] = [],
): Promise<Added> {
  const key = skillKeyIn(request.id);
  const folder = `${ROOT}/${key}/`;
  const record = controlPath({ kind: "skill", key });
  const ignoredOf = async (names: Iterable<string>): Promise<string[]> => {
    const paths = [...names].map((inner) => folder + inner);
    return checkoutsAround(root).length > 0 ? [...(await findIgnored(root, paths)).keys()] : [];
  };
  const files = governed(given, { ...request, project: await projectName(root, snapshot) });
  const edits = new Map([...files].map(([inner, file]) => [folder + inner, file] as const));
  // With no record, files that are the same as these are an interrupted run's, which this one finishes.
  const present = [...snapshot.files].filter(([name]) => name.startsWith(folder));
  if (present.some(([name, file]) => name === record || !sameFile(file, edits.get(name))))
    throw nameTaken(snapshot, request.id);

  const optional = [...given.keys()].filter((inner) => !tracked.includes(inner));
  const leftOut = await ignoredOf(
    optional.filter((inner) => inner !== SKILL_FILE && folder + inner !== record),
  );
  const kept = new Map([...edits].filter(([name]) => !leftOut.includes(name)));
  const { skill, diagnostics } = checked(withEdits(snapshot.files, kept), key);
  const secrets = skill ? checkSecrets(skill) : [];
  // The hash is of all the files so far, and the skill is sealed again below.
  const problems = [...diagnostics.filter(({ code }) => code !== "hash-mismatch"), ...secrets];
  if (errorsOf(problems).length > 0) return { diagnostics: problems };
  applyEdits(root, new Map([...edits].filter(([name]) => name !== record)));
  await markForAdding(root, await ignoredOf(tracked.filter((inner) => files.has(inner))));
  const written = withSkillsAsCommitted(root, withEdits(snapshot.files, edits));
  const sealed = await sealSkill({ root, snapshot: parseSnapshot(written) }, request.id, { isNew: true });
  return { skill: sealed.skill, diagnostics: [...sealed.diagnostics, ...secrets] };
}

/** The last part alone, which a fork has too. A central repository's skill names none, or no project could get it. */
async function projectName(root: string, snapshot: Snapshot): Promise<string | undefined> {
  if (isCentre(snapshot)) return undefined;
  const remote = await findRemote(root);
  return snapshot.config.project ?? (remote && projectOf(remote.url).split("/").at(-1));
}

function nameTaken(snapshot: Snapshot, id: string): ThymusError {
  const key = skillKeyIn(id);
  const taken = snapshot.controls.get(key);
  const source = taken?.kind === "skill" ? taken.record.origin.source : undefined;
  return new ThymusError(
    `There is already a skill named "${id}"${source ? `, imported from ${source}` : ""}.`,
    `Agents know a skill by its name alone. To keep both, give the new one another, which import takes as --name. To replace it, run "thymus skill update ${id}" or "thymus edit ${key}".`,
  );
}

function checked(files: Files, key: string): Added {
  const snapshot = parseSnapshot(files);
  const skill = skillsOf(snapshot).find((each) => each.key === key);
  const alone = { ...snapshot, controls: new Map(skill ? [[key, skill]] : []), incidents: new Map() };
  return {
    skill,
    diagnostics: validateSnapshot(alone).filter(({ file }) => file.startsWith(`${ROOT}/${key}/`)),
  };
}

/** Seals a skill as Git would commit it, and reports what that leaves out. A new one's record is not on disk yet. */
export async function sealSkill(
  working: WorkingSnapshot,
  name: string,
  { isNew = false } = {},
): Promise<Added & { changed: boolean }> {
  const { root, snapshot } = working;
  const key = skillKeyIn(name);
  const own = [...snapshot.files].flatMap(([file, content]) => {
    const kind = classifyPath(file);
    return kind.kind === "control" && kind.control.key === key
      ? { file, inner: kind.inner ?? "", content }
      : [];
  });
  const record = own.find(({ inner }) => isSkillRecord(inner));
  if (!record) throw noSuchSkill(snapshot, name);
  const known = skillsOf(snapshot).find((each) => each.key === key);
  const changed = isNew || !known || !isSealed(known);
  const files = new Map(own.map(({ inner, content }) => [inner, content]));
  const edits = new Map(changed ? [[record.file, sealedRecord(record.content, files, record.file)]] : []);
  applyEdits(root, edits);
  const { skill, diagnostics } = checked(withEdits(snapshot.files, edits), key);
  const lost = [
    ...(skill ? checkUndelivered(skill) : []),
    ...(await findUncommittable(working, `${ROOT}/${key}`)),
  ];
  return { skill, diagnostics: [...diagnostics, ...lost], changed };
}
