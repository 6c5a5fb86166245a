import { sum } from "../base/collections.ts";
import { codeOf } from "../base/errors.ts";
import type { Effect, PathEffect } from "../effects/effect.ts";
import type { Match } from "./verdict.ts";

/** The `control` of the match that stops a call too large to judge. No file stands behind it. */
const LIMITS_CONTROL = "thymus/limits";

/** No real path comes near: Linux allows this many bytes. A path that is merely long is cheap to match. */
const MAX_PARTS = 4096;

/** About 25,000 ordinary paths in one call. */
const MAX_WORK = 2_000_000;
const WORK_PER_PATH = 48;
const GLOB_FACTOR = 8;

const OVER_LIMIT = "OVER_LIMIT";

/** Makes the error for an engine that cannot finish in time. On most agents a hook's timeout lets the call run. */
export function overLimit(reason: string): Error {
  return Object.assign(new Error(reason), { code: OVER_LIMIT });
}

export function isOverLimit(thrown: unknown): boolean {
  return codeOf(thrown) === OVER_LIMIT;
}

export function findOverLimit(effects: readonly Effect[]): Match | undefined {
  let work = 0;
  for (const effect of effects) {
    if (effect.kind === "unknown" && effect.overLimit) return overLimitMatch(effect.reason, effect.fragment);
    if (!("path" in effect)) continue;
    work += workFor(effect);
    if (work > MAX_WORK) return overLimitMatch("it names too many paths", effect.fragment);
    if (isTooIntricate(effect)) {
      return overLimitMatch(
        `a path has more than ${MAX_PARTS} names, or a glob that many characters`,
        effect.fragment,
      );
    }
  }
  return undefined;
}

/** In characters of plain path. A `find` has every name under every start, and a glob has to be compiled. */
function workFor({ path, glob, names = [""] }: PathEffect): number {
  const each = (WORK_PER_PATH + path.length) * (glob ? GLOB_FACTOR : 1);
  return sum(names.map((name) => each + name.length * GLOB_FACTOR));
}

function isTooIntricate({ path, glob, names = [] }: PathEffect): boolean {
  const parts = glob || path.length <= MAX_PARTS ? path.length : path.split("/").length;
  return parts > MAX_PARTS || names.some(({ length }) => length > MAX_PARTS);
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
