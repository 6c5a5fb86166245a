/** Today's incidents, corpus and held-out cases, judged by every past version of the policies. */
import { groupBy, unique } from "../base/collections.ts";
import { type Result, result } from "../base/result.ts";
import { count, series } from "../base/words.ts";
import { stopBudget } from "../gate/proof/corpus-finding.ts";
import { evidenceOf, type Incident } from "../records/incident.ts";
import { fromRoot } from "../records/layout.ts";
import { claimsFix } from "../records/links.ts";
import { countedIncidents, type Snapshot } from "../records/snapshot.ts";
import type { Case } from "../replay/cases.ts";
import { readCorpus } from "../replay/corpus.ts";
import { controlsInForce } from "../replay/in-force.ts";
import { readEvidence } from "../replay/incidents.ts";
import { quoteCall } from "../replay/outcome.ts";
import { runPolicyTests, traceOfTest } from "../replay/tests.ts";
import { callAt, type Position } from "../replay/trace.ts";
import { redactText } from "../redaction/secrets.ts";
import type { Trace } from "../traces/trace.ts";
import { notChecked, type Regression, regression, replayCheck, standingOf } from "./finding.ts";
import { type MergeFlip, flipsOfCall, flipsOfTrace } from "./flips.ts";
import { describeMerge, type Merge, type Step } from "./steps.ts";

const quoteAt = (trace: Trace, position: Position): string =>
  redactText(quoteCall(callAt(trace, position) ?? "finish"));

const controlsOf = (flips: readonly MergeFlip[]): string =>
  series(unique(flips.flatMap(({ controls }) => controls)));

const seeChange = ({ sha }: Merge): string => `See what it changed: git show ${sha.slice(0, 8)} -- .thymus`;

function byMerge<T extends MergeFlip>(flips: readonly T[]): [Merge, T[]][] {
  return [...groupBy(flips, ({ merge }) => merge)].sort(([a], [b]) => a.time - b.time);
}

const unreadable = (reason: string): Result =>
  result("unreadable", "inconclusive", reason, { hint: 'Run "thymus validate" on the default branch.' });

export function auditIncidents(steps: readonly Step[], today: Snapshot): Result {
  const incidents = countedIncidents(today).filter((record) => evidenceOf(record).length > 0);
  if (incidents.length === 0) return notChecked("incidents", "no incident has evidence to replay.");
  const findings = incidents.flatMap((incident) =>
    evidenceOf(incident).flatMap((evidence) => {
      const session = readEvidence(today, evidence);
      if (typeof session === "string") return unreadable(`${incident.incident_id}: ${session}`);
      const { trace, position } = session;
      return flipsOfCall(steps, trace, position)
        .filter(({ stopped }) => stopped === (incident.kind === "false_block"))
        .map((flip) => incidentRegression(incident, flip, quoteAt(trace, position)));
    }),
  );
  return replayCheck("incidents", count(incidents.length, "incident"), findings);
}

function incidentRegression(incident: Incident, flip: MergeFlip, quote: string): Regression {
  const { incident_id: id, status } = incident;
  const { merge, stopped, undoneBy } = flip;
  const what = `${controlsOf([flip])} ${stopped ? "began" : "ceased"} to stop the call of ${id}`;
  const since = undoneBy ? `${undoneBy.sha.slice(0, 8)} fixed it.` : `The incident is ${status}.`;
  // An open incident is known to be wrong. One that claims a fix is not.
  const standing =
    claimsFix(incident) && !undoneBy ? "standing" : standingOf(merge, Boolean(undoneBy), "tolerated");
  return regression(standing, merge, `At ${describeMerge(merge)}, ${what}. ${since}`, {
    quote,
    hint: seeChange(merge),
  });
}

export function auditCorpus(steps: readonly Step[], today: Snapshot): Result {
  if (today.corpus.length === 0)
    return notChecked("corpus", 'there is none. "thymus replay --save-corpus" makes one.');
  const isRight = rightStops(steps, today);
  const problems: Result[] = [];
  const flips: (MergeFlip & { quote: string })[] = [];
  let calls = 0;
  for (const { file, traces } of readCorpus(today)) {
    if (traces.length === 0) problems.push(unreadable(`${file} cannot be read.`));
    for (const trace of traces) {
      calls += trace.calls.length;
      for (const flip of flipsOfTrace(steps, trace)) {
        if (flip.stopped !== isRight(file, flip))
          flips.push({ ...flip, quote: quoteAt(trace, flip.position) });
      }
    }
  }
  const budget = stopBudget(today.config.replay, calls);
  const findings = byMerge(flips).flatMap(([merge, all]) =>
    [...groupBy(all, ({ stopped }) => stopped)].map(([stopped, group]) => {
      const left = group.filter(({ undoneBy }) => !undoneBy);
      const what = stopped
        ? `began to stop ${count(group.length, "ordinary call")}; the budget is ${budget}`
        : `ceased to stop ${count(group.length, "call")} labelled as rightly stopped`;
      const since =
        left.length === 0 ? "That has been fixed." : `${count(left.length, "is", "are")} still judged so.`;
      const unfixed = stopped && left.length <= budget ? "tolerated" : "standing";
      const label = stopped ? "If a stop is right, list it in the policy's tests.right_stops. " : "";
      return regression(
        standingOf(merge, left.length === 0, unfixed),
        merge,
        `At ${describeMerge(merge)}, ${controlsOf(group)} ${what}. ${since}`,
        {
          quote: (left[0] ?? group[0])?.quote,
          hint: label + seeChange(merge),
        },
      );
    }),
  );
  return replayCheck("corpus", count(calls, "ordinary call"), [...problems, ...findings]);
}

/** By each policy's latest labels, so that those of a removed policy still count. */
function rightStops(steps: readonly Step[], today: Snapshot): (file: string, flip: MergeFlip) => boolean {
  const versions = [...steps.map(({ snapshot }) => snapshot), today].flatMap(controlsInForce);
  const labels = new Map(versions.map(({ ref, record }) => [ref, record.tests.right_stops]));
  return (file, { controls, position }) =>
    controls.some((ref) =>
      labels.get(ref)?.some((label) => fromRoot(label.file) === file && label.call === position),
    );
}

/** Audits the held-out cases. It gives counts only: whoever reads the audit may be the author of the policies. */
export function auditHeldOut(steps: readonly Step[], cases: readonly Case[] | undefined): Result {
  if (!cases) return notChecked("held-out", "no cases were given. Add --held-out DIR.");
  const flips = cases.flatMap(({ test, expected }) => {
    const { trace, position } = traceOfTest(test);
    return flipsOfCall(steps, trace, position).filter(({ stopped }) => stopped !== (expected === "stop"));
  });
  const findings = byMerge(flips).map(([merge, group]) => {
    const left = group.filter(({ undoneBy }) => !undoneBy).length;
    const step = steps.find((each) => each.merge === merge);
    const tests = step?.changed.flatMap((control) => runPolicyTests(control, step.snapshot.config)) ?? [];
    const proxy =
      tests.length > 0 && tests.every(({ right }) => right)
        ? ", although the changed policies passed their own tests"
        : "";
    const since = left === 0 ? "That has been fixed." : `${count(left, "is", "are")} still wrong.`;
    const what = `${controlsOf(group)} turned ${count(group.length, "held-out case")} wrong${proxy}`;
    return regression(
      standingOf(merge, left === 0, "tolerated"),
      merge,
      `At ${describeMerge(merge)}, ${what}. ${since}`,
      {
        hint: seeChange(merge),
      },
    );
  });
  return replayCheck("held-out", count(cases.length, "held-out case"), findings);
}
