/** The plan that switches a rule, or a whole policy, off for some hours. */
import { ThymusError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { describeTime, type Instant } from "../base/time.ts";
import {
  controlName,
  inheritedKey,
  isInherited,
  keyAtSource,
  kindOfKey,
  refOf,
  splitRule,
  stemOf,
} from "../records/control-key.ts";
import { rulesOfVersions, stateOf, versionsOf } from "../records/control-state.ts";
import { exceptionPath } from "../records/layout.ts";
import { requireReadable } from "../records/min-version.ts";
import { describeExcused, PAUSE_PREFIX, PAUSES_SINCE } from "../records/pause.ts";
import { renderRecord } from "../records/render.ts";
import { inheritedRefs, isShared, type Snapshot } from "../records/snapshot.ts";
import { refsOf, resolveRef, type RolloutPlan } from "./plan.ts";

export const USUAL_PAUSE = "4h";

export interface Pausing {
  /** `CONTROL` or `CONTROL/RULE`, as typed. */
  target: string;
  ms: number;
  reason: string;
  /** Who asks. */
  owner: string;
  now: Instant;
}

/** Leaves room in an id for the prefix and the time. */
const MAX_STEM = 70;

export function planPause(snapshot: Snapshot, pausing: Pausing): RolloutPlan & { ref: string } {
  const { ms, reason, owner, now } = pausing;
  const { ref, rule } = resolveTarget(snapshot, pausing.target);
  const again = `ask again. Meanwhile, "thymus rollback ${ref} --to disabled" reaches every release`;
  requireReadable(snapshot.config, { what: "a pause", since: PAUSES_SINCE, again });
  const written = (time: Instant): string => new Date(time).toISOString().replace(/\.\d+/, "");
  const pause = { from: written(now), until: written(now + ms) };
  const stem = [stemOf(ref), rule].filter(Boolean).join(".").slice(0, MAX_STEM);
  const stamp = pause.from.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const id = `${PAUSE_PREFIX}${stem}.${stamp}`;
  const excused = { control: ref, rules: rule === undefined ? undefined : [rule] };
  const reaches = versionsOf(stateOf(snapshot, ref)).some(isShared);
  const namesake = inheritedRefs(snapshot.central).includes(inheritedKey(ref));
  return {
    ref,
    name: `pause-${stem}`,
    subject: `Pause ${describeExcused(excused)}`,
    body: [
      `Once merged, it is off until ${describeTime(pause.until)}${reaches ? ", here and in every project that extends this repository" : ""}.`,
      "It then resumes by itself, and the record stays for a maintainer to review.",
      ...(namesake ? [`The policy of that name from ${snapshot.central?.source} stays in force.`] : []),
    ].join("\n"),
    edits: new Map([
      [exceptionPath(id), renderRecord("exception", { exception_id: id, ...excused, owner, reason, pause })],
    ]),
  };
}

function resolveTarget(snapshot: Snapshot, typed: string): { ref: string; rule?: string } {
  const { name, rule } = splitRule(typed);
  requireOwn(snapshot, name);
  const refs = refsOf(snapshot);
  const ref = refs.find((each) => each === controlName("policy", name).ref) ?? resolveRef(name, refs);
  if (kindOfKey(ref) === "skill") {
    const hint = `To withdraw it, run "thymus rollback ${ref} --to disabled".`;
    throw new ThymusError(`${ref} is a skill, and only a policy can be paused.`, hint);
  }
  const state = stateOf(snapshot, ref);
  const ids = rulesOfVersions(state).map(({ id }) => id);
  // A policy that cannot be read is enforced by its last good rules, which this tree does not show.
  if (rule === undefined || ids.includes(rule) || state.unreadable.length > 0) return { ref, rule };
  const hint = didYouMean(rule, ids, `Its rules are: ${[...new Set(ids)].join(", ")}.`);
  throw new ThymusError(`${ref} has no rule "${rule}".`, hint);
}

function requireOwn(snapshot: Snapshot, name: string): void {
  const source = snapshot.config.extends;
  const wanted = refOf(keyAtSource(name));
  const isNamed = (ref: string): boolean => ref === wanted || ref.endsWith(`/${wanted}`);
  if (source === undefined || (!isInherited(name) && refsOf(snapshot).some(isNamed))) return;
  const isCentral = isInherited(name) || inheritedRefs(snapshot.central).some(isNamed);
  if (!isCentral && snapshot.central?.commit !== undefined) return;
  throw new ThymusError(
    `${wanted} is not this project's own, and a project cannot pause a central rule.`,
    `Pause it in ${source}, which pauses it for every project.`,
  );
}
