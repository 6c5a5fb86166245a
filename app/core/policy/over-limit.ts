import { codeOf } from "../base/errors.ts";
import type { Effect } from "../effects/effect.ts";
import type { Match } from "./verdict.ts";

/** The `control` of the match that stops a call too large to judge. No file stands behind it. */
export const LIMITS_CONTROL = "thymus/limits";

/** Linux's PATH_MAX. */
const MAX_PATH = 4096;

/** A code, not a class, because the hook loads each engine as a bundle of its own. */
const OVER_LIMIT = "OVER_LIMIT";

/** For an engine that cannot finish in time to throw. On most agents a hook that times out lets the call run. */
export function overLimit(reason: string): Error {
  return Object.assign(new Error(reason), { code: OVER_LIMIT });
}

export function isOverLimit(thrown: unknown): boolean {
  return codeOf(thrown) === OVER_LIMIT;
}

export function findOverLimit(effects: readonly Effect[]): Match | undefined {
  for (const effect of effects) {
    if (effect.kind === "unknown" && effect.overLimit) return overLimitMatch(effect.reason, effect.fragment);
    if ("path" in effect && [effect.path, ...(effect.names ?? [])].some(({ length }) => length > MAX_PATH)) {
      return overLimitMatch(`a path is longer than ${MAX_PATH} characters`, effect.fragment);
    }
  }
  return undefined;
}

export function overLimitMatch(detail: string, fragment: string): Match {
  return {
    control: LIMITS_CONTROL,
    policy: "thymus-limits",
    key: LIMITS_CONTROL,
    next: false,
    version: "1.0.0",
    hash: "",
    rule: "over-limit",
    decision: "deny",
    message: "This call is too large to check. Split it into smaller calls.",
    fragment,
    mode: "enforced",
    detail,
  };
}
