/** A control was proven against the agents, models and tools of its day. This tells when it may no longer hold. */
import { beliefBelow, posterior } from "../base/beta.ts";
import { type Day, dayOf, daysBetween, type Instant, latestDay } from "../base/time.ts";
import { count, series } from "../base/words.ts";
import { isEnabled } from "../records/control-state.ts";
import type { Control } from "../records/snapshot.ts";
import type { Row } from "./evidence.ts";
import type { Observations } from "./metrics.ts";
import { metSince, type Surroundings } from "./surroundings.ts";
import { rowsJudgedBy, rulesIn, totalsOf } from "./totals.ts";

export interface DecayFlag {
  id: "stale" | "never_fires" | "always_overridden";
  /** A whole sentence. */
  reason: string;
}

export interface Decay {
  /** For a skill, also when it was last used. */
  lastMatched?: Day;
  /** When the gate last proved or promoted it, a person labelled its stop right, or a trial bore it out. */
  lastVerified?: Day;
  /** What it has met since then, and never before. Tools are known only by digest. */
  changed: { models: string[]; agentVersions: string[]; tools: number };
  flags: DecayFlag[];
}

const STALE_DAYS = { changed: 30, unchanged: 90 };
const SILENT = { days: 30, calls: 5_000 };
/** The belief that most of its stops are overridden. Four of four are enough. */
const OVERRIDDEN_BELIEF = 0.95;

/** Tells when a control last matched and was verified. */
export function evaluateDecay(
  control: Control,
  { evidence, events }: Pick<Observations, "evidence" | "events">,
  now: Instant,
  trialDays: readonly Day[],
  surroundings: Surroundings,
): Decay {
  const { hash } = control;
  const rows = rowsJudgedBy(evidence.rows, { hash });
  const matched = rulesIn(rows, control);
  const used = rows.filter((row) => row.skills.some((skill) => skill.hash === hash)).map(({ day }) => day);
  const gated = events
    .filter((event) => event.about === "control" && event.version?.hash === hash)
    .filter(({ kind }) => kind === "proposed" || kind === "promoted")
    .map(({ time }) => dayOf(time));
  const right = matched.filter(({ rule }) => rule.stops.right > 0).map(({ row }) => row.day);
  const lastMatched = latestDay([...matched.map(({ row }) => row.day), ...used]);
  const lastVerified = latestDay([...gated, ...right, ...trialDays]);
  const { models, agentVersions, tools } = metSince(lastVerified, hash, surroundings);
  const decay = { lastMatched, lastVerified, changed: { models, agentVersions, tools: tools.length } };
  if (!isEnabled(control)) return { ...decay, flags: [] };
  const flags = [
    staleness(decay, dayOf(now)),
    lastMatched ? undefined : silence(control, rows),
    evaluateOverrides(control, rows),
  ];
  return { ...decay, flags: flags.filter((flag) => flag !== undefined) };
}

function staleness({ lastVerified, changed }: Omit<Decay, "flags">, today: Day): DecayFlag | undefined {
  if (lastVerified === undefined) return undefined;
  const news = [
    [changed.models.length, "new model"] as const,
    [changed.agentVersions.length, "new agent version"] as const,
    [changed.tools, "new tool"] as const,
  ].flatMap(([n, noun]) => (n > 0 ? [count(n, noun)] : []));
  const age = daysBetween(lastVerified, today);
  if (age < (news.length > 0 ? STALE_DAYS.changed : STALE_DAYS.unchanged)) return undefined;
  const since = news.length > 0 ? `, and has met ${series(news)} since` : "";
  return { id: "stale", reason: `It was last verified ${count(age, "day")} ago${since}.` };
}

/** A policy that only gives context has nothing to fire. */
function silence(control: Control, rows: readonly Row[]): DecayFlag | undefined {
  if (control.kind === "policy" && control.record.rules.length === 0) return undefined;
  const { calls, days } = totalsOf(rows, { hash: control.hash });
  const [first, last] = [days[0], days.at(-1)];
  const span = first && last ? daysBetween(first, last) + 1 : 0;
  if (calls < SILENT.calls || span < SILENT.days) return undefined;
  const what = control.kind === "skill" ? "No session has used it" : "It has matched nothing";
  return { id: "never_fires", reason: `${what} in ${count(calls, "call")} over ${count(span, "day")}.` };
}

/** Flags a control most of whose stops people override. */
export function evaluateOverrides(control: Control, rows: readonly Row[]): DecayFlag | undefined {
  const { overrides, enforcedStops } = totalsOf(rows, control);
  const belief = posterior(overrides, Math.max(0, enforcedStops - overrides));
  if (1 - beliefBelow(belief, 0.5) < OVERRIDDEN_BELIEF) return undefined;
  return {
    id: "always_overridden",
    reason: `People overrode ${overrides} of its ${count(enforcedStops, "stop")}.`,
  };
}
