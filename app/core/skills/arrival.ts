/** What becomes of someone else's skill on its way in. */
import { stringify } from "yaml";
import { type Diagnostic, startOf, warning } from "../base/diagnostics.ts";
import { count, series } from "../base/words.ts";
import { fileOf, type Files } from "../records/files.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { pathIn, SKILL_FILE } from "./folder.ts";
import { isSkillName, parseSkillText } from "./front-matter.ts";

/** Makes a skill's name of a title such as "Hook Development". Undefined if nothing usable is left. */
export function skillNameFrom(title: string): string | undefined {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return [words.join("-")].find(isSkillName);
}

/** Returns the files with `id` as the name in SKILL.md. The hook knows a skill by one name, which all agents must use. */
export function named(files: Files, id: string): Files {
  const file = files.get(SKILL_FILE);
  const parsed = parseSkillText(SKILL_FILE, file);
  if (Array.isArray(parsed) || parsed.name === id) return files;
  const head = parsed.text.slice(0, parsed.text.length - parsed.body.length);
  const entry = /^["']?name["']?[ \t]*:.*(\n[ \t]+.*)*/m;
  const line = stringify({ name: id }).trimEnd();
  const renamed = entry.test(head) ? head.replace(entry, line) : head.replace("\n", `\n${line}\n`);
  return new Map(files).set(SKILL_FILE, fileOf(renamed + parsed.body, file?.mode));
}

/** Warns of the skill's own files under `tests/`. That folder is thymus's, and agents are not given it. */
export function checkUndelivered(skill: SkillControl): Diagnostic[] {
  const isOurs = (inner: string): boolean => skill.record.tests.length > 0 && /\.(ya?ml|json)$/.test(inner);
  const lost = [...skill.files.keys()].filter((inner) => inner.startsWith("tests/") && !isOurs(inner));
  if (lost[0] === undefined) return [];
  const message = `${someOf(lost)} will not reach agents: tests/ is for thymus's own tests.`;
  const hint = `If the skill needs that folder, rename it, here and in ${SKILL_FILE}.`;
  return [warning(startOf(pathIn(skill, lost[0])), "not-delivered", message, hint)];
}

/** Names the first few of some files. */
export function someOf(names: readonly string[]): string {
  return series(names.length > 4 ? [...names.slice(0, 3), count(names.length - 3, "more file")] : names);
}
