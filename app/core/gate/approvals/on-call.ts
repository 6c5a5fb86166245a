/** Which pauses one person on call may approve. Everything here but the pause itself comes from the base. */
import { groupBy } from "../../base/collections.ts";
import { DAY_MS, type Instant } from "../../base/time.ts";
import type { Changes } from "../../changes/changes.ts";
import { controlName } from "../../records/control-key.ts";
import { rulesOfVersions, stateOf } from "../../records/control-state.ts";
import { isPause, LONGEST_PAUSE_MS, type Pause, pausesOf } from "../../records/pause.ts";
import type { Snapshot } from "../../records/snapshot.ts";
import type { Proposal } from "../gate-input.ts";
import { resolveNames } from "./people.ts";
import type { Requirement } from "./requirements.ts";

/** Within this time, those on call can pause a rule for `LONGEST_PAUSE_MS` in all. */
export const PAUSE_WINDOW_MS = 7 * DAY_MS;

/** The starter that keeps an agent from switching off the rest. */
const SELF_PROTECTION = controlName("policy", "self-protection").ref;

/** Lists the pauses that a change adds. */
function addedPauses({ exceptions }: Changes): Pause[] {
  return exceptions.flatMap(({ before, after }) => (!before && isPause(after?.record) ? after.record : []));
}

/** Returns who is on call for a change, if it adds a pause. */
export function onCallFor({ config }: Snapshot, changes: Changes): string[] {
  return addedPauses(changes).length > 0 ? resolveNames(config.roles.on_call, config).sort() : [];
}

/** Returns the one seat that approves a change of pauses, or why it has none. Undefined if it adds no pause. */
export function evaluateOnCall(proposal: Proposal): Requirement | { whyNot: string } | undefined {
  const { base, changes, history, now } = proposal;
  const added = addedPauses(changes);
  if (added.length === 0 || base.config.approvals.solo) return undefined;
  const names = onCallFor(base, changes);
  if (names.length === 0) return { whyNot: "the base branch names nobody in roles.on_call" };
  if (changes.files.length > added.length) return { whyNot: "this change does more than add a pause" };
  const recent = recentOf([...added, ...pausesOf(base), ...(history.pauses ?? [])], now);
  const whyNot = added.map((pause) => obstacleToPause(pause, base, recent)).find(Boolean);
  return whyNot ? { whyNot } : { seats: [{ role: "person on call", names }], subjects: ["the pause"] };
}

function obstacleToPause({ control, rules }: Pause, base: Snapshot, recent: Pause[]): string | undefined {
  if (control === SELF_PROTECTION) return `${control} guards thymus itself`;
  const state = stateOf(base, control);
  if (state.unreadable.length > 0) return `${control} cannot be read, so it may have a locked rule`;
  const paused = rulesOfVersions(state).filter(({ id }) => rules?.includes(id) ?? true);
  const locked = paused.find((rule) => rule.locked);
  if (locked) return `rule ${locked.id} of ${control} is locked`;
  // A policy may consist of its context alone.
  const worn = [...paused.map(({ id }) => id), undefined].some((id) => {
    const covering = recent.filter(
      (each) => each.control === control && (!each.rules || (id !== undefined && each.rules.includes(id))),
    );
    return (
      (id !== undefined || !rules) &&
      covering.reduce((sum, each) => sum + lengthOf(each), 0) > LONGEST_PAUSE_MS
    );
  });
  return worn ? `a rule of ${control} would be paused for more than 24 hours in seven days` : undefined;
}

/** Each pause counts at the longest that it has been, so that shortening one afterwards gives no time back. */
function recentOf(pauses: Pause[], now: Instant): Pause[] {
  const within = pauses.filter(({ pause }) => Date.parse(pause.until) > now - PAUSE_WINDOW_MS);
  const versions = groupBy(within, ({ exception_id: id, control, rules, pause }) =>
    JSON.stringify([id, control, rules, pause.from]),
  );
  return [...versions.values()].map((same) => same.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a)));
}

function lengthOf({ pause }: Pause): number {
  return Date.parse(pause.until) - Date.parse(pause.from);
}
