/** SKILL.md, as agents load it. They are more lenient than the Agent Skills specification, each in its own way. */
import { type Diagnostic, error, type Location, startOf, warning } from "../base/diagnostics.ts";
import { asString, isObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { closest } from "../base/suggest.ts";
import { decodeText, withUnixNewlines } from "../base/text.ts";
import { count } from "../base/words.ts";
import type { TreeFile } from "../records/files.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { parseYaml, type YamlSource } from "../records/yaml-source.ts";
import { pathIn, SKILL_FILE } from "./folder.ts";

export interface SkillText {
  path: string;
  name: string;
  description: string;
  /** The whole front matter. */
  fields: JsonObject;
  /** The whole file, and what follows the front matter. */
  text: string;
  body: string;
  /** The keys whose values are YAML only once they are quoted. */
  unquoted: string[];
  locate(key: string): Location;
}

const STANDARD_KEYS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
const CLAUDE_CODE_KEYS = (
  "disallowed-tools disable-model-invocation user-invocable when_to_use argument-hint arguments model effort " +
  "context agent background hooks paths shell"
).split(" ");

const LONGEST_DESCRIPTION = 1024;
/** Characters of front matter. Fixing parses each line apart. */
const LONGEST_REPAIRED = 20_000;
const ADVISED = { lines: 500, tokens: 5_000 };
const START = 'Begin the file with "---", the lines "name: …" and "description: …", and "---".';

export const NAME_RULE =
  "A name has 1 to 64 lower-case letters and digits, with single hyphens between them.";

export function isSkillName(name: string): boolean {
  return name.length <= 64 && name === name.toLowerCase() && /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(name);
}

/** Estimates a text's tokens by the usual rough measure for English. */
export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

export function parseSkillText(path: string, file: TreeFile | undefined): SkillText | Diagnostic[] {
  const refuse = (message: string, hint = START): Diagnostic[] => [
    error(startOf(path), "skill-format", message, hint),
  ];
  if (!file) return refuse(`The skill has no ${SKILL_FILE}.`);
  if (file.size > LIMITS.recordBytes) return refuse("The file is too large.", "Move detail to references/.");
  const decoded = decodeText(file.read());
  if (decoded === undefined) return refuse("The file is not Unicode text.", "Save it as UTF-8.");
  const text = withUnixNewlines(decoded);
  const [head, yaml] = /^---[ \t]*(\n.*?)\n---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  if (head === undefined || yaml === undefined) return refuse("The file has no front matter.");
  const { source, unquoted } = parseLeniently(path, yaml);
  if (Array.isArray(source)) return source;
  const fields = source.value;
  if (!isObject(fields)) return refuse("The front matter is not a map of keys.");
  return {
    path,
    name: asString(fields.name)?.normalize("NFKC") ?? "",
    description: asString(fields.description)?.trim() ?? "",
    fields,
    text,
    body: text.slice(head.length),
    unquoted,
    locate: (key) => source.locate([key]),
  };
}

/** Most agents take a one-line value that is not YAML, such as `Use when: asked`, for text. */
function parseLeniently(
  path: string,
  yaml: string,
): { source: YamlSource | Diagnostic[]; unquoted: string[] } {
  const strict = parseYaml(path, yaml);
  if (!Array.isArray(strict) || yaml.length > LONGEST_REPAIRED) return { source: strict, unquoted: [] };
  const unquoted: string[] = [];
  const quoted = yaml.replace(/^([\w-]+): (.+)$(?!\n[ \t])/gm, (line, key: string, value: string) => {
    if (!Array.isArray(parseYaml(path, line))) return line;
    unquoted.push(key);
    return `${key}: ${JSON.stringify(value.trim())}`;
  });
  const lenient = parseYaml(path, quoted);
  return { source: Array.isArray(lenient) ? strict : lenient, unquoted };
}

/** Parses a skill's SKILL.md, or returns undefined when it cannot be read, which `checkSkill` reports. */
export function skillTextOf(skill: SkillControl): SkillText | undefined {
  const parsed = parseSkillText(pathIn(skill, SKILL_FILE), skill.files.get(SKILL_FILE));
  return Array.isArray(parsed) ? undefined : parsed;
}

export function* checkSkillText(skill: SkillText, id: string): Generator<Diagnostic> {
  const { name, description, fields, body } = skill;
  const invalid = (key: string, message: string, hint: string): Diagnostic =>
    error(skill.locate(key), "skill-format", message, hint);
  if (!isSkillName(name)) {
    yield invalid("name", name ? `"${name}" is not a skill's name.` : '"name" is missing.', NAME_RULE);
  } else if (name !== id.normalize("NFKC")) {
    yield invalid("name", `"name" is "${name}", but the skill's folder says "${id}".`, "Make them the same.");
  }
  if (description === "") {
    yield invalid("description", '"description" is missing.', "Say what the skill does and when to use it.");
  }
  yield* checkLoaders(skill);
  const others = Object.keys(fields).filter((key) => !STANDARD_KEYS.includes(key));
  for (const key of others) {
    if (CLAUDE_CODE_KEYS.includes(key)) {
      const message = `"${key}" is Claude Code's, not the standard's.`;
      yield warning(skill.locate(key), "vendor-key", message, "Other agents ignore it.");
    } else {
      const meant = key === "tools" ? "allowed-tools" : closest(key, [...STANDARD_KEYS, ...CLAUDE_CODE_KEYS]);
      const hint = meant ? `Did you mean "${meant}"?` : 'Its place is under "metadata".';
      yield warning(skill.locate(key), "unknown-key", `Agents ignore the key "${key}".`, hint);
    }
  }
  const [lines, tokens] = [body.split("\n").length, tokensIn(body)];
  if (lines > ADVISED.lines || tokens > ADVISED.tokens) {
    const message = `Each use loads ${count(lines, "line")}, about ${count(tokens, "token")}.`;
    const hint = `Keep to ${ADVISED.lines} lines and ${count(ADVISED.tokens, "token")}, and move detail to references/.`;
    yield warning(startOf(skill.path), "long-skill", message, hint);
  }
}

/** Warns of the forms for which one agent drops the skill without a word, while the others load it. */
function* checkLoaders(skill: SkillText): Generator<Diagnostic> {
  const { fields, description, unquoted } = skill;
  const dropped = (agent: string, key: string, why: string, hint: string): Diagnostic =>
    warning(skill.locate(key), "not-loaded", `${agent} will not load this skill: "${key}" ${why}.`, hint);
  const quote = "Put the value in quotes.";
  for (const key of unquoted) yield dropped("Copilot CLI", key, "is not valid YAML", quote);
  if (typeof (fields["argument-hint"] ?? "") === "object")
    yield dropped("Copilot CLI", "argument-hint", "is a list or a map, and not text", quote);
  if (typeof (fields["user-invocable"] ?? true) !== "boolean")
    yield dropped("Copilot CLI", "user-invocable", "is not true or false", "Write one, without quotes.");
  if ([...description].length > LONGEST_DESCRIPTION) {
    const why = `has more than ${count(LONGEST_DESCRIPTION, "character")}`;
    yield dropped("Copilot CLI", "description", why, "Shorten it.");
  }
  if (!isObject(fields.metadata ?? {}))
    yield dropped("Codex", "metadata", "is not a map", 'Write lines of "name: text" under it.');
}
