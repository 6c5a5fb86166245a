/** A rule of an agent's own permission settings, in no vendor's syntax. */
import type { Calls } from "../../drafting/subjects.ts";

export type NativeTarget =
  /** `*` is any text, and a last ` *` is any further words or none. */
  | { kind: "command"; pattern: string }
  /** The globs are thymus's. `name` is for people. */
  | { kind: "read" | "modify" | "edit"; globs: string[]; name: string }
  /** For the agent's own fetch tool. */
  | { kind: "host"; glob: string }
  /** As `tool` in a rule names them. */
  | { kind: "tool"; globs: string[]; name: string }
  | Untranslatable;

export interface Untranslatable {
  kind: "untranslatable";
  why: string;
}

export interface NativeRule {
  /** As written, or its gist. */
  text: string;
  line: number;
  decision: "deny" | "ask" | "allow";
  targets: NativeTarget[];
  /** Of two rules that match a call, the higher decides. Between equals, the stricter does. */
  priority?: number;
  /** Its author's words on why. */
  reason?: string;
  /** What its reader already knows that a policy would do otherwise. */
  differs?: string[];
  /** Its author's commands that it must and must not match. */
  examples?: { stop: string[]; pass: string[] };
}

export interface Translation {
  kind: "calls";
  calls: Calls;
  differs: string[];
}

export const untranslatable = (why: string): Untranslatable => ({ kind: "untranslatable", why });

/** Tells whether text matches a pattern in which only `*` is special, and a last ` *` may match nothing. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (pattern.endsWith(" *") && matchesPattern(pattern.replace(/(?: \*)+$/, ""), text)) return true;
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.slice(at).endsWith(last);
}
