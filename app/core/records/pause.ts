/** When an exception holds. A pause is one that lasts hours, and holds wherever its policy applies. */
import { unique } from "../base/collections.ts";
import { DAY_MS, describeTime, hasLapsed, type Instant } from "../base/time.ts";
import { excerpt, series } from "../base/words.ts";
import { inheritedKey } from "./control-key.ts";
import type { Exception } from "./exception.ts";
import type { Snapshot } from "./snapshot.ts";

export type Pause = Exception & { pause: NonNullable<Exception["pause"]> };

export const LONGEST_PAUSE_MS = DAY_MS;

/** The first release that reads a pause. */
export const PAUSES_SINCE = "0.2.0";

/** Only a pause has such an id, so CODEOWNERS can tell its file from a lasting exception's. */
export const PAUSE_PREFIX = "pause.";

/** How far the clock that wrote a pause may be ahead of one that reads it. */
const SKEW_MS = 15 * 60_000;

export function isPause(exception: Exception | undefined): exception is Pause {
  return exception?.pause !== undefined;
}

/** Lists a tree's own pauses, those that have ended included. */
export function pausesOf({ exceptions }: Pick<Snapshot, "exceptions">): Pause[] {
  return [...exceptions.values()].map(({ record }) => record).filter(isPause);
}

/** Lists the pauses that hold in a project, its own and its central repository's, by the refs that it knows. */
export function runningPauses(snapshot: Pick<Snapshot, "exceptions" | "central">, now: Instant): Pause[] {
  const controls = [...(snapshot.central?.controls.values() ?? [])];
  const inherited = unique(controls.flatMap((control) => control.inherited?.exceptions ?? []))
    .filter(isPause)
    .map((each) => ({ ...each, control: inheritedKey(each.control) }));
  return [...inherited, ...pausesOf(snapshot)].filter((each) => holdsAt(each, now));
}

/** Tells whether an exception holds. A pause that is dated ahead does not, or it would outlast its limit. */
export function holdsAt({ pause, expires_at }: Exception, now: Instant): boolean {
  if (!pause) return !hasLapsed(expires_at, now);
  return Date.parse(pause.from) <= now + SKEW_MS && now < Date.parse(pause.until);
}

/** Returns an exception's last day, or the time at which a pause ends, as written. */
export function endOf({ pause, expires_at = "" }: Exception): string {
  return pause?.until ?? expires_at;
}

/** Names what an exception switches off, as in "rule forced of policies/no-force-push". */
export function describeExcused({ control, rules }: Pick<Exception, "control" | "rules">): string {
  return rules ? `${rules.length > 1 ? "rules" : "rule"} ${series(rules)} of ${control}` : control;
}

/** Tells whether an exception is for this project. A pause is for every one. */
export function isForProject(exception: Exception, project: string | undefined): boolean {
  return exception.pause !== undefined || exception.project?.toLowerCase() === project?.toLowerCase();
}

/** Says what a running pause does, and why. */
export function describePause(pause: Pause): string {
  return `${describeExcused(pause).replace(/^rule/, "Rule")} ${pause.rules?.[1] ? "are" : "is"} paused until ${describeTime(pause.pause.until)}: "${excerpt(pause.reason)}"`;
}
