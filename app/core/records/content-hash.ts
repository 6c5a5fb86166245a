/** A control's content hash covers its behaviour, and never its path, rollout, tests or reviewers. */
import { digestOf, sha256 } from "../base/digest.ts";
import { decodeText, withUnixNewlines } from "../base/text.ts";
import type { Files, TreeFile } from "./files.ts";
import { isSkillRecord } from "./layout.ts";
import type { Policy } from "./policy.ts";
import { withoutLeeway } from "./rule.ts";
import type { Skill } from "./skill.ts";

export function policyHash({ rules, context }: Pick<Policy, "rules" | "context">): string {
  // Defaults are left out, so that a key which a later release adds does not orphan stored evidence.
  const stated = rules.map(withoutLeeway).map(({ event, on_unknown, ...rule }) => ({
    ...rule,
    event: event === "call" ? undefined : event,
    on_unknown: on_unknown === "pass" ? undefined : on_unknown,
  }));
  return digestOf({ rules: stated, context });
}

/** Hashes a skill's content, scope and permissions. `files` are by path from the skill's folder. */
export function skillHash(
  { scope, permissions }: Pick<Skill, "scope" | "permissions">,
  files: Files,
): string {
  const content = [...files]
    .filter(([path]) => isSkillContent(path))
    .map(([path, file]) => [path.normalize("NFC"), { mode: file.mode, sha256: fileHash(file) }] as const);
  return digestOf({ files: Object.fromEntries(content), scope, permissions });
}

/** Tells whether a file in a skill's folder is part of what agents are given. */
export function isSkillContent(path: string): boolean {
  return !isSkillRecord(path) && !path.startsWith("tests/");
}

/** Returns a file's SHA-256, the same whichever line endings a checkout gave it. */
export function fileHash(file: TreeFile): string {
  const bytes = file.read();
  return sha256(hashedText(bytes) ?? bytes);
}

/** Gives the text that a file's hash stands for, which is what checks of its content must read. Undefined if binary. */
export function hashedText(bytes: Uint8Array): string | undefined {
  // Part of the hash's definition, which never changes: a zero among the first two bytes stands for UTF-16.
  const [first, second] = bytes;
  const unmarked = first ? "utf-16le" : "utf-16be";
  const text = decodeText(bytes, first === 0 || second === 0 ? unmarked : undefined);
  return text === undefined || text.includes("\0") ? undefined : withUnixNewlines(text);
}
