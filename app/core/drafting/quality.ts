/** The quality of a policy set. A positive is a stop. The keys are those of `thymus test --metrics --json`. */
import { groupBy, sum } from "../base/collections.ts";
import { evidenceOf } from "../records/incident.ts";
import { type Rate, rateOf } from "../evidence/totals.ts";
import { caseKind } from "../records/inline-test.ts";
import { isLinked } from "../records/links.ts";
import { countedIncidents, type Snapshot } from "../records/snapshot.ts";
import { type Case, type CaseKind, isStopped, kindOf } from "../replay/cases.ts";
import { compareCorpus, isLabelledRight } from "../replay/corpus.ts";
import { controlsInForce, policySetFor, policySetOf } from "../replay/in-force.ts";
import { judgeEvidence, readEvidence } from "../replay/incidents.ts";
import { outcomeOf } from "../replay/outcome.ts";
import { runPolicyTests } from "../replay/tests.ts";
import { circumstancesOf } from "./circumstances.ts";
import { diagnose } from "../incidents/diagnose.ts";
import { constraintOf } from "./fix.ts";

/** `example`: a stop test that states no kind. `corpus`: ordinary calls. */
export type Kind = CaseKind | "example" | "corpus";

/** The posterior mean and its 95% credible interval. Null when there is nothing to count. */
export type RateOrNone = Rate | null;

export interface Quality {
  kind: Kind | "all";
  cases: number;
  precision: RateOrNone;
  recall: RateOrNone;
  false_positive_rate: RateOrNone;
  false_negative_rate: RateOrNone;
}

export interface DraftingMetrics {
  kinds: Quality[];
  /** Every kind but the corpus, whose size would drown the rest. */
  all: Quality;
  /** How often the diagnosis from evidence named the cause that a person did. */
  diagnoser_agreement: RateOrNone;
}

interface Tally {
  kind: Kind;
  shouldStop: boolean;
  stopped: boolean;
  cases: number;
}

const KINDS: readonly Kind[] = [...caseKind.options, "example", "corpus"];

export function measureQuality(snapshot: Snapshot, cases: readonly Case[] = []): DraftingMetrics {
  const set = policySetOf(snapshot);
  const apart = cases.map((each): Tally => {
    return {
      kind: each.kind,
      shouldStop: each.expected === "stop",
      stopped: isStopped(set, each.test),
      cases: 1,
    };
  });
  const labelled = [...testTallies(snapshot), ...incidentTallies(snapshot), ...apart];
  const byKind = groupBy([...labelled, ...corpusTallies(snapshot)], ({ kind }) => kind);
  return {
    kinds: KINDS.map((kind) => qualityOf(kind, byKind.get(kind) ?? [])),
    all: qualityOf("all", labelled),
    diagnoser_agreement: agreement(snapshot),
  };
}

function shareOf(count: number, others: number): RateOrNone {
  return rateOf(count, count + others) ?? null;
}

function qualityOf(kind: Quality["kind"], tallies: readonly Tally[]): Quality {
  const total = (shouldStop: boolean, stopped: boolean): number =>
    sum(
      tallies
        .filter((each) => each.shouldStop === shouldStop && each.stopped === stopped)
        .map(({ cases }) => cases),
    );
  const [caught, missed, wronged, spared] = [
    total(true, true),
    total(true, false),
    total(false, true),
    total(false, false),
  ];
  return {
    kind,
    cases: caught + missed + wronged + spared,
    precision: shareOf(caught, wronged),
    // Nobody labels the violations that a corpus holds and no rule stops.
    recall: kind === "corpus" ? null : shareOf(caught, missed),
    false_positive_rate: shareOf(wronged, spared),
    false_negative_rate: kind === "corpus" ? null : shareOf(missed, caught),
  };
}

function testTallies(snapshot: Snapshot): Tally[] {
  return controlsInForce(snapshot)
    .flatMap((control) => runPolicyTests(control, snapshot.config))
    .map(({ test, expected, verdict }) => ({
      kind: kindOf(test) ?? (expected === "stop" ? "example" : "near_miss"),
      shouldStop: expected === "stop",
      stopped: outcomeOf(verdict) === "stop",
      cases: 1,
    }));
}

/** An incident with no fix counts as the miss that it is. Each recurrence is a case of its own. */
function incidentTallies(snapshot: Snapshot): Tally[] {
  const set = policySetOf(snapshot);
  return countedIncidents(snapshot).flatMap((record) =>
    evidenceOf(record).flatMap((evidence): Tally[] => {
      const outcome = judgeEvidence(set, snapshot, record.kind, evidence);
      if (outcome.status === "unjudged") return [];
      const shouldStop = record.kind === "violation";
      const stopped = outcomeOf(outcome.verdict) === "stop";
      return [{ kind: shouldStop ? "past_violation" : "near_miss", shouldStop, stopped, cases: 1 }];
    }),
  );
}

/** A stop that nobody has labelled counts as false. */
function corpusTallies(snapshot: Snapshot): Tally[] {
  const controls = controlsInForce(snapshot);
  const { calls, changes } = compareCorpus(
    policySetFor([], snapshot.config),
    policySetOf(snapshot),
    snapshot,
  );
  const stops = changes.filter(({ call, after }) => call !== "finish" && outcomeOf(after) === "stop");
  const right = stops.filter((change) => isLabelledRight(controls, change)).length;
  return [
    { kind: "corpus", shouldStop: true, stopped: true, cases: right },
    { kind: "corpus", shouldStop: false, stopped: true, cases: stops.length - right },
    { kind: "corpus", shouldStop: false, stopped: false, cases: calls - stops.length },
  ];
}

function agreement(snapshot: Snapshot): RateOrNone {
  const agreed = [...snapshot.incidents.values()].flatMap(({ record }) => {
    const { diagnosis, evidence } = record;
    if (diagnosis?.by !== "human") return [];
    if (diagnosis.suggested !== undefined) return [diagnosis.suggested === diagnosis.root_cause];
    const session = evidence && readEvidence(snapshot, evidence);
    const constraint = constraintOf(snapshot, record);
    if (typeof session !== "object" || !constraint) return [];
    // The incident's own fixes came later, and must not pass for policies that were there at the time.
    const controls = [...snapshot.controls].filter(
      ([, control]) => record.kind === "false_block" || !isLinked(record, control),
    );
    const then = { ...snapshot, controls: new Map(controls) };
    const found = diagnose(circumstancesOf(then, record.kind, constraint, session));
    return [found.root_cause === diagnosis.root_cause];
  });
  return shareOf(agreed.filter(Boolean).length, agreed.filter((same) => !same).length);
}
