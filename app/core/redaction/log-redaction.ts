/** What the log may keep of a flagged call: enough to judge it again, and no secret. */
import { isObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { AGENT_HOME_VARIABLES, type Call, type Place } from "../effects/call.ts";
import type { Facts } from "../facts/facts.ts";
import { abridgeFacts } from "../facts/recorded.ts";
import { isNamedSecret, REDACTED, redactText } from "./secrets.ts";

const MAX_CHARACTERS = 64 * 1024;
/** Read past the cut, so that a secret across it is still recognised. */
const OVERLAP = 8 * 1024;

export function redactCall(call: Call): Call {
  let room = MAX_CHARACTERS;
  let cut = false;
  const redact = (value: unknown, name: string, depth: number): unknown => {
    room -= name.length + 1;
    if (room <= 0 || depth > LIMITS.nesting) {
      cut = true;
      return undefined;
    }
    if (Array.isArray(value)) {
      return value.map((item) => redact(item, name, depth + 1)).filter((item) => item !== undefined);
    }
    if (isObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, redact(item, key, depth + 1)]),
      );
    }
    if (typeof value === "number" && isNamedSecret(name, String(value))) return REDACTED;
    if (typeof value !== "string") return value;
    // Half the room at most, so that a large file's content does not crowd out its path.
    const most = Math.ceil(room / 2);
    cut ||= value.length > most;
    const text = redactValue(name, value.slice(0, most + OVERLAP)).slice(
      0,
      value.length > most ? most : undefined,
    );
    room -= text.length;
    return text;
  };
  const input = redact(call.input, "", 0) as JsonObject;
  const unreadable = call.unreadable ?? (cut ? "The log kept only the start of it." : undefined);
  return { tool: redactText(call.tool.slice(0, 200)), input, unreadable };
}

function redactValue(name: string, value: string): string {
  return isNamedSecret(name, value) ? REDACTED : redactText(value);
}

/** Shortens and redacts the facts that a verdict used. Their subjects repeat parts of the call, and so its secrets. */
export function redactFacts(facts: Facts): Facts | undefined {
  const redact = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(redact);
    if (!isObject(value)) return typeof value === "string" ? redactText(value) : value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [redactText(key), redact(inner)]));
  };
  return redact(abridgeFacts(facts)) as Facts | undefined;
}

/** Redacts a place. Of its environment it keeps the temporary folder, agents' folders and the variables that the call mentions. */
export function redactPlace(place: Place, redacted: Call | undefined): Place {
  const words = new Set([
    "TMPDIR",
    ...AGENT_HOME_VARIABLES,
    ...(JSON.stringify(redacted?.input ?? "").match(/\w+/g) ?? []),
  ]);
  const mentioned = Object.entries(place.env ?? {}).filter(([name]) => words.has(name));
  return {
    ...place,
    env: Object.fromEntries(mentioned.map(([name, value]) => [name, redactValue(name, value)])),
  };
}
