/** What a change would have done to the base's corpus. One file is in memory at a time. */
import { sum } from "../../base/collections.ts";
import { errorsOf } from "../../base/diagnostics.ts";
import { sameJson } from "../../base/json.ts";
import { excerpt } from "../../base/words.ts";
import type { Changes } from "../../changes/changes.ts";
import { inForce } from "../../records/control-state.ts";
import type { Call } from "../../effects/call.ts";
import { actionOf } from "../../effects/tools.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { isStop } from "../../policy/verdict.ts";
import type { PolicyControl, Snapshot } from "../../records/snapshot.ts";
import {
  compareTrace,
  isLabelledRight,
  readCorpus,
  type CorpusChange,
  type CorpusFile,
} from "../../replay/corpus.ts";
import { withEnforcedCentral, controlsInForce, policySetFor } from "../../replay/in-force.ts";
import { stopsOf } from "../../replay/outcome.ts";
import { traceOfTest } from "../../replay/tests.ts";
import { judgeAt, replayTrace, type Position } from "../../replay/trace.ts";
import type { Trace } from "../../traces/trace.ts";
import { asPolicy, hasSameRules } from "./revisions.ts";

const MAX_WHOLE_QUOTE = 120;

export interface ChangedCall {
  file: string;
  call: Position;
  quote: string;
  /** The policy and rule that stop it, or that did. */
  key: string;
  rule: string;
}

export interface CorpusImpact {
  sessions: number;
  calls: number;
  /** Calls of which some part cannot be resolved, and so may be stopped in real life. */
  unknown: number;
  unreadable: string[];
  stopped: (ChangedCall & { labelled: boolean })[];
  released: ChangedCall[];
  /** How many more times replay evaluates a rule. It stands for time, and is the same on every machine. */
  addedEvaluations: number;
}

export function changesVocabulary({ config: was }: Snapshot, { config: now }: Snapshot): boolean {
  return !sameJson([was.programs, was.tools], [now.programs, now.tools]);
}

/** Returns the policies whose verdicts a change can alter. Undefined stands for all of them. */
export function affectedRefs(base: Snapshot, head: Snapshot, changes: Changes): Set<string> | undefined {
  if (changesVocabulary(base, head)) return undefined;
  const affected = changes.controls.filter(
    ({ before, after }) => !hasSameRules(asPolicy(inForce(before)), asPolicy(inForce(after))),
  );
  return new Set(affected.map(({ ref }) => ref));
}

/**
 * Replays the base's corpus, or these `sessions`, under both sides. Policies judge independently, so only the affected ones meet every call. The
 * rest are asked only about a session in which something differs, to see whether they stop that call anyway.
 */
export function corpusImpactOf(
  base: Snapshot,
  head: Snapshot,
  affected: Set<string> | undefined,
  sessions: Iterable<CorpusFile> = readCorpus(base),
): CorpusImpact {
  const isAffected = ({ ref }: PolicyControl): boolean => affected?.has(ref) ?? true;
  const policies = controlsInForce(head).filter(isAffected);
  const impact: CorpusImpact = {
    sessions: 0,
    calls: 0,
    unknown: 0,
    unreadable: [],
    stopped: [],
    released: [],
    addedEvaluations: 0,
  };
  const before = metered(
    policySetFor(controlsInForce(base).filter(isAffected), base.config),
    (n) => (impact.addedEvaluations -= n),
  );
  const after = metered(policySetFor(policies, head.config), (n) => (impact.addedEvaluations += n));
  const others = policySetFor(
    controlsInForce(head).filter((control) => !isAffected(control)),
    head.config,
    withEnforcedCentral(head).central,
  );

  for (const { file, traces, diagnostics } of sessions) {
    if (traces.length === 0 || errorsOf(diagnostics).length > 0) impact.unreadable.push(file);
    for (const trace of traces) {
      const { unknown, changes } = compareTrace(before, after, trace);
      impact.sessions++;
      impact.calls += trace.calls.length;
      impact.unknown += unknown;
      const flips = changes.filter(
        (change) => isStop(change.before.decision) !== isStop(change.after.decision),
      );
      if (flips.length === 0) continue;
      const stoppedAnyway = stopperFor(others, trace);
      for (const flip of flips)
        if (!stoppedAnyway(flip.call)) tallyChange(impact, { file, ...flip }, policies);
    }
  }
  return impact;
}

/** A set whose rules never look back can judge one call. Any other has to follow the whole session, once. */
function stopperFor(set: PolicySet, trace: Trace): (call: Position) => boolean {
  if (set.watches.length === 0) return (call) => isStop(judgeAt(set, trace, call).decision);
  const stopped = replayTrace(set, trace).flagged.filter(({ verdict }) => isStop(verdict.decision));
  return (call) => stopped.some((each) => each.call === call);
}

function metered(set: PolicySet, add: (evaluations: number) => void): PolicySet {
  return {
    ...set,
    lookUp(triggers) {
      const policies = set.lookUp(triggers);
      add(sum(policies.map(({ rules }) => rules.length)));
      return policies;
    },
  };
}

/** Keeps no verdict, since one holds the whole text of its call. */
function tallyChange(impact: CorpusImpact, change: CorpusChange, policies: PolicyControl[]): void {
  const [stop] = stopsOf(change.after);
  const [former] = stopsOf(change.before);
  const { file, call } = change;
  // In a long script, the part that matched is what a reviewer has to judge.
  const { fragment } = stop ?? former ?? {};
  const quote =
    fragment && change.quote.length > MAX_WHOLE_QUOTE
      ? `… ${excerpt(fragment, MAX_WHOLE_QUOTE)}`
      : change.quote;
  if (stop) {
    const labelled = isLabelledRight(policies, change) || hasIdenticalTest(policies, change);
    impact.stopped.push({ file, call, quote, key: stop.key, rule: stop.rule, labelled });
  } else if (former) impact.released.push({ file, call, quote, key: former.key, rule: former.rule });
}

/** A person put that very call among the stop tests of a policy that stops it. A drafter's tests excuse nothing. */
function hasIdenticalTest(policies: PolicyControl[], { made, after }: CorpusChange): boolean {
  const stopping = stopsOf(after).map(({ control }) => control);
  const essenceOf = (call: Call): unknown => {
    const action = actionOf(call);
    return action.name === "shell" ? action.command?.trim() : action;
  };
  return policies
    .filter(({ ref, record }) => stopping.includes(ref) && (record.proposed_by?.kind ?? "human") === "human")
    .flatMap(({ record }) => record.tests.stop.map(traceOfTest))
    .some(
      ({ trace: { calls }, position }) =>
        position === 1 && made && calls[0] && sameJson(essenceOf(calls[0]), essenceOf(made.call)),
    );
}
