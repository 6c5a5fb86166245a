/** Adds a skill to the working tree, if it is valid, or seals one. */
import { existsSync, readdirSync, realpathSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { skillKeyIn, stemOf } from "../../core/records/control-key.ts";
import { type Files, ROOT, sameFile, withEdits } from "../../core/records/files.ts";
import { classifyPath, controlPath } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { type SkillControl, skillsOf, type Snapshot } from "../../core/records/snapshot.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { type Authoring, draftSkill, governed } from "../../core/skills/author.ts";
import { checkSecrets } from "../../core/skills/secrets.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { isSkillName, NAME_RULE, parseSkillText } from "../../core/skills/front-matter.ts";
import { sealedRecord } from "../../core/skills/seal.ts";
import { applyEdits, readWorkingTree } from "../../git/working-tree.ts";
import { checkoutsAround, mainCheckoutOf } from "../../machine/checkout.ts";
import { homeOf } from "../../machine/state.ts";
import type { WorkingSnapshot } from "../snapshots/working-snapshot.ts";

export type SkillRequest = Omit<Authoring, "id" | "workspace">;

export interface Added {
  /** Absent when it was refused. */
  skill?: SkillControl;
  diagnostics: Diagnostic[];
}

const LEFT_BEHIND = /(^|\/)(node_modules|__pycache__)\//;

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
): Added {
  if (!isSkillName(id)) throw new ThymusError(`"${id}" is not a skill's name.`, NAME_RULE);
  return add(working, draftSkill(id, description), { ...request, id }, ["basic"]);
}

export function importSkill(
  working: WorkingSnapshot,
  folder: string,
  request: SkillRequest,
  env: NodeJS.ProcessEnv,
): Added {
  if (!existsSync(path.join(folder, SKILL_FILE))) {
    throw new ThymusError(`There is no ${SKILL_FILE} in ${folder}.`, "Name the folder of one Agent Skill.");
  }
  const real = realpathSync(folder);
  const names = readdirSync(real).filter((name) => ![".git", ".DS_Store", "node_modules"].includes(name));
  const files = new Map([...readWorkingTree(real, names)].filter(([inner]) => !LEFT_BEHIND.test(inner)));
  const text = parseSkillText(path.join(folder, SKILL_FILE), files.get(SKILL_FILE));
  if (Array.isArray(text)) return { diagnostics: text };
  const id = isSkillName(text.name) ? text.name : path.basename(folder);
  if (!isSkillName(id)) throw new ThymusError(`${text.path} gives the skill no valid name.`, NAME_RULE);

  // The record is committed, so it does not name the person's home folder.
  const home = homeOf(env) + path.sep;
  const source = request.source ?? (folder.startsWith(home) ? `~/${folder.slice(home.length)}` : folder);
  const added = add(working, files, { ...request, id, source });
  if (added.skill) return added;
  const atSource = (file: string): string => file.replace(`${ROOT}/skills/${id}`, () => folder);
  return { diagnostics: added.diagnostics.map((each) => ({ ...each, file: atSource(each.file) })) };
}

function add(
  { root, snapshot }: WorkingSnapshot,
  given: Files,
  request: SkillRequest & { id: string },
  tests?: string[],
): Added {
  const key = skillKeyIn(request.id);
  const folder = `${ROOT}/${key}/`;
  const [checkout] = checkoutsAround(root);
  const workspace = path.basename(checkout ? mainCheckoutOf(checkout) : root);
  const files = governed(given, { ...request, workspace }, tests);
  const record = controlPath({ kind: "skill", key });
  // The record goes last. Without it, files that are the same as these are an interrupted run's, which this one finishes.
  const edits = new Map(
    [...files]
      .map(([inner, file]) => [folder + inner, file] as const)
      .sort(([a], [b]) => Number(a === record) - Number(b === record)),
  );
  const present = [...snapshot.files].filter(([name]) => name.startsWith(folder));
  if (present.some(([name, file]) => name === record || !sameFile(file, edits.get(name)))) {
    const taken = snapshot.controls.get(key);
    const source = taken?.kind === "skill" ? taken.record.origin.source : undefined;
    throw new ThymusError(
      `There is already a skill named "${request.id}"${source ? `, imported from ${source}` : ""}.`,
      `Agents know a skill by its name alone. To keep both, change "name" in the new one's ${SKILL_FILE}. To replace it, run "thymus edit ${key}".`,
    );
  }
  const { skill, diagnostics } = checked(withEdits(snapshot.files, edits), key);
  diagnostics.push(...(skill ? checkSecrets(skill) : []));
  if (errorsOf(diagnostics).length > 0) return { diagnostics };
  applyEdits(root, edits);
  return { skill, diagnostics };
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

export function sealSkill({ root, snapshot }: WorkingSnapshot, name: string): Added & { changed: boolean } {
  const key = skillKeyIn(name);
  const own = [...snapshot.files].flatMap(([file, content]) => {
    const kind = classifyPath(file);
    return kind.kind === "control" && kind.control.key === key
      ? { file, inner: kind.inner ?? "", content }
      : [];
  });
  const record = own.find(({ inner }) => /^skill\.ya?ml$/.test(inner));
  if (!record) throw noSuchSkill(snapshot, name);
  const known = skillsOf(snapshot).find((each) => each.key === key);
  if (known && known.hash === known.record.content_hash)
    return { ...checked(snapshot.files, key), changed: false };
  const files = new Map(own.map(({ inner, content }) => [inner, content]));
  const edits = new Map([[record.file, sealedRecord(record.content, files, record.file)]]);
  applyEdits(root, edits);
  return { ...checked(withEdits(snapshot.files, edits), key), changed: true };
}
