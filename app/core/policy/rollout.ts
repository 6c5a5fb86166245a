/** Which sessions a control applies to: stages, expiry, scopes, cohorts and next versions. */
import { hash32 } from "../base/random.ts";
import { type Day, dayOf, hasLapsed, type Instant } from "../base/time.ts";
import { isInherited } from "../records/control-key.ts";
import type { Stage } from "../records/fields.ts";
import type { CompiledPolicy } from "./compiled.ts";
import { matchesAny } from "./glob/glob.ts";
import { segmentsOf } from "./glob/roots.ts";

export interface Bound {
  operator: "<" | "<=" | "=" | ">=" | ">";
  version: number[];
}

export interface CompiledRollout {
  stage: Stage;
  expiresAt?: Day;
  /** The last day of this project's exception from a central control. */
  exceptedUntil?: Day;
  pausedUntil?: Instant;
  percent?: number;
  from?: Day;
  until?: Day;
  workspaces?: string[];
  /** These four are in lower case. */
  projects?: string[];
  users?: string[];
  agents?: string[];
  models?: string[];
  /** Alternatives, each a list of bounds that all hold. */
  versions?: Bound[][];
}

/** Who is being judged, and when. A scope that names something left out here does not match. */
export interface Audience {
  now: Instant;
  session?: string;
  /** The checkout's path. */
  workspace?: string;
  /** The path of the clone's main checkout, whose name covers its worktrees. */
  mainWorkspace?: string;
  project?: string;
  /** Every name that the user is known by: login, e-mail address, account. */
  users?: readonly string[];
  /** The same by the central `identities`, so that a project cannot put anyone in a central cohort. */
  centralUsers?: readonly string[];
  agent?: string;
  model?: string;
  /** The version of thymus. */
  runtimeVersion?: string;
}

/** `shadow` is judged and logged, but never shown to the agent. */
export type Mode = "enforced" | "shadow";

export type Staged = Pick<CompiledPolicy, "ref" | "next" | "rollout">;

export interface Applied<T> {
  control: T;
  mode: Mode;
}

/**
 * Returns the controls that apply, and how. A next version displaces the live one only where it is itself enforced.
 * With no audience, as in replay, whatever is not disabled is enforced.
 */
export function applying<T extends Staged>(controls: readonly T[], audience?: Audience): Applied<T>[] {
  const applied: Applied<T>[] = [];
  for (const control of controls) {
    const mode = modeOf(control, audience);
    if (mode) applied.push({ control, mode });
  }
  const successors = applied.filter(({ control, mode }) => control.next && mode === "enforced");
  if (successors.length === 0) return applied;
  const replaced = new Set(successors.map(({ control }) => control.ref));
  return applied.filter(({ control }) => control.next || !replaced.has(control.ref));
}

/** Returns how a control applies to the audience, or undefined when it is inactive. */
export function modeOf({ ref, rollout }: Staged, audience?: Audience): Mode | undefined {
  if (rollout.stage === "disabled" || isExcepted(rollout, audience)) return undefined;
  if (!audience) return "enforced";
  if (hasLapsed(rollout.expiresAt, audience.now)) return undefined;
  if (inScope(ref, rollout, audience)) return rollout.stage === "shadow" ? "shadow" : "enforced";
  return rollout.stage === "canary" ? "shadow" : undefined;
}

/**
 * Tells whether an exception or a pause holds. Only unexpired ones are compiled, so with no audience (no clock) an
 * exception does. A pause then does not: what a proof shows must outlast it.
 */
export function isExcepted(
  { exceptedUntil, pausedUntil }: Pick<CompiledRollout, "exceptedUntil" | "pausedUntil">,
  audience?: Audience,
): boolean {
  if (pausedUntil !== undefined && audience && audience.now < pausedUntil) return true;
  return exceptedUntil !== undefined && !(audience && hasLapsed(exceptedUntil, audience.now));
}

function inScope(ref: string, scope: CompiledRollout, audience: Audience): boolean {
  const { now, session, workspace, mainWorkspace } = audience;
  const users = (isInherited(ref) ? audience.centralUsers : audience.users) ?? [];
  return (
    (scope.from === undefined || dayOf(now) >= scope.from) &&
    !hasLapsed(scope.until, now) &&
    inShare(ref, scope.percent ?? 100, session) &&
    (!scope.workspaces || [workspace, mainWorkspace].some((path) => isNamedPath(scope.workspaces, path))) &&
    (!scope.projects || isNamedProject(scope.projects, audience.project)) &&
    (!scope.users || users.some((user) => isNamed(scope.users, user))) &&
    (!scope.agents || isNamed(scope.agents, audience.agent)) &&
    (!scope.models || isNamed(scope.models, audience.model)) &&
    (!scope.versions || inRange(scope.versions, audience.runtimeVersion))
  );
}

/** A session's place in a control's queue is fixed, so raising `percent` only ever adds sessions. */
function inShare(ref: string, percent: number, session: string | undefined): boolean {
  if (percent >= 100) return true;
  return session !== undefined && (hash32(`${ref}\n${session}`) / 2 ** 32) * 100 < percent;
}

function isNamed(globs: readonly string[] = [], name: string | undefined): boolean {
  return name !== undefined && matchesAny(globs, name.toLowerCase());
}

/** Tells whether a glob names the project, by `owner/name`, or by the name alone. */
export function isNamedProject(globs: readonly string[], project: string | undefined): boolean {
  return isNamed(globs, project) || isNamed(globs, project?.split("/").at(-1));
}

function isNamedPath(globs: readonly string[] = [], path: string | undefined): boolean {
  if (path === undefined) return false;
  return matchesAny(globs, path) || matchesAny(globs, segmentsOf(path).at(-1) ?? "");
}

/** A pre-release counts as its release. */
function inRange(alternatives: readonly Bound[][], version: string | undefined): boolean {
  const parts = /^v?(\d+)\.(\d+)\.(\d+)/.exec(version ?? "")?.slice(1);
  if (!parts) return false;
  const holds = (bound: Bound): boolean => {
    const difference = bound.version.map((part, index) => Number(parts[index]) - part).find(Boolean) ?? 0;
    if (difference === 0) return bound.operator.includes("=");
    return bound.operator.includes(difference < 0 ? "<" : ">");
  };
  return alternatives.some((bounds) => bounds.every(holds));
}
