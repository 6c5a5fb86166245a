/**
 * Replays other people's everyday sessions against the starter policies and the packs, and counts unwanted stops.
 * `EVERYDAY_SESSIONS` names the folder of extracted transcripts. With `EVERYDAY_LIST=1` every stop is printed, which
 * shows people's commands and paths.
 */
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { count } from "../../app/core/base/words.ts";
import type { PolicySet } from "../../app/core/policy/policy-set.ts";
import { stopsOf } from "../../app/core/replay/outcome.ts";
import { replayTrace } from "../../app/core/replay/trace.ts";
import type { Trace } from "../../app/core/traces/trace.ts";
import { loadTraces } from "../../app/machine/trace-files.ts";
import { packSnapshot, setOf, starterSnapshot } from "../support/policies.ts";
import { sharedData } from "../support/shared-data.ts";
import { type Label, scoreStops, type Stop } from "../support/stop-score.ts";

const TARGETS = { wrongDenials: 1, needlessQuestions: 6, kept: 10, packQuestions: 2 };

const folder = process.env.EVERYDAY_SESSIONS;
if (!folder || !existsSync(sharedData("everyday"))) {
  console.log("Skipped: it needs the labels in TEST_DATA, and the transcripts in EVERYDAY_SESSIONS.");
  process.exit(0);
}

const rowsOf = (file: string | URL) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"));
const labels = rowsOf(sharedData("everyday", "stops.tsv")).map(([session, call, policy, , label]): Label => ({
  session,
  call: Number(call),
  policy,
  label,
}));
// Stops that 0.1 did not make, and that are right. They are model-labelled too, and do not count as kept.
const added = rowsOf(new URL("everyday-right-stops.tsv", import.meta.url)).map(
  ([session, call, policy]): Label => ({ session, call: Number(call), policy, label: "right" }),
);

type Listed = Stop & { text: string };

function stopsIn(policies: PolicySet, session: string, trace: Trace): Listed[] {
  return replayTrace(policies, trace).flagged.flatMap(({ call, verdict }) =>
    stopsOf(verdict)
      // A policy stops a call once, by its strictest rule, which comes first.
      .filter((match, at, all) => all.findIndex(({ policy }) => policy === match.policy) === at)
      .map(({ policy, rule, decision, fragment, detail }) => {
        const text = `${rule}: ${JSON.stringify(fragment.slice(0, 160))} ${detail ?? ""}`;
        return { session, call: Number(call), policy, decision, text };
      }),
  );
}

const set = setOf(starterSnapshot());
const packs = setOf(packSnapshot());
const stops: Listed[] = [];
const packStops: Listed[] = [];
let calls = 0;
for (const [session] of rowsOf(sharedData("everyday", "sessions.tsv"))) {
  const [trace] = loadTraces(path.join(folder, `${session}.jsonl`), {}).traces;
  if (!trace) throw new Error(`${folder} lacks the session ${session}.`);
  calls += trace.calls.length;
  stops.push(...stopsIn(set, session, trace));
  packStops.push(...stopsIn(packs, session, trace));
}

const { right, kept, ...strict } = scoreStops(stops, labels);
const { wrongDenials, needlessQuestions, labelOf } = scoreStops(stops, [...labels, ...added]);
if (process.env.EVERYDAY_LIST) {
  for (const stop of [...stops, ...packStops])
    console.log(
      [stop.session, stop.call, stop.policy, stop.decision, labelOf(stop) ?? "new", stop.text].join("\t"),
    );
}

const rate = (n: number) => (n / calls) * 10_000;
console.log(`${count(calls, "call")}, ${count(stops.length, "stop")}`);
for (const { id } of set.all()) {
  const of = (each: Stop[]) => each.filter(({ policy }) => policy === id).length;
  console.log(
    `  ${id.padEnd(20)} wrong denials ${of(wrongDenials)}, needless questions ${of(needlessQuestions)}, right stops kept ${of(kept)} of ${of(right)}`,
  );
}
console.log(
  `Wrong denials per 10,000 calls: ${rate(wrongDenials.length).toFixed(1)} (at most ${TARGETS.wrongDenials})`,
);
console.log(
  `Needless questions per 10,000 calls: ${rate(needlessQuestions.length).toFixed(1)} (at most ${TARGETS.needlessQuestions})`,
);
console.log(`Right stops kept: ${kept.length} of ${right.length} (at least ${TARGETS.kept})`);
console.log(
  `With every new stop counted as wrong: ${rate(strict.wrongDenials.length).toFixed(1)} denials, ${rate(strict.needlessQuestions.length).toFixed(1)} questions`,
);
const ofPacks = scoreStops(packStops, []);
console.log(
  `The packs, with every stop counted as wrong: ${count(packStops.length, "stop")}, ${count(ofPacks.wrongDenials.length, "denial")}, ${rate(ofPacks.needlessQuestions.length).toFixed(1)} questions per 10,000 calls (at most ${TARGETS.packQuestions})`,
);
const isMet =
  ofPacks.wrongDenials.length === 0 &&
  rate(ofPacks.needlessQuestions.length) <= TARGETS.packQuestions &&
  rate(wrongDenials.length) <= TARGETS.wrongDenials &&
  rate(needlessQuestions.length) <= TARGETS.needlessQuestions &&
  kept.length >= TARGETS.kept;
if (!isMet) process.exitCode = 1;
