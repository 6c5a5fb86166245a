/** The built CLI on real traces: replay against only parsing them, at ten times the size, in shards, and in the gate. */
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { readTraces } from "../../app/agents/read-traces.ts";
import { count } from "../../app/core/base/words.ts";
import { actionOf } from "../../app/core/effects/tools.ts";
import { renderAtif } from "../../app/core/traces/formats/atif-write.ts";
import { recordsIn } from "../support/policies.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { CHECKOUT, Sandbox } from "../support/sandbox.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";
import { largeRecords, oneMoreFix } from "./large-repository.ts";
import { atMost } from "./measure.ts";
import { measure, middleOf } from "./processes.ts";

if (!hasSharedData) {
  console.log("Skipped: the public sample traces are not here. Set TEST_DATA to their folder.");
  process.exit(0);
}

/** Below 1, a quick look while tuning. The targets are for 1. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const ROUNDS = SCALE < 1 ? 1 : 3;

const samples = readFileSync(sharedData("traces/manifest.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ kind }) => kind === "real")
  .map(({ file }) => sharedData("traces", file))
  .map((file) => ({ file, traces: readTraces(file, readFileSync(file)).traces }));
const callsOf = ({ traces }: (typeof samples)[number]) => traces.flatMap(({ calls }) => calls);
const callsInOneCopy = samples.flatMap(callsOf).length;
const copies = Math.ceil((100_000 * SCALE) / callsInOneCopy);
const calls = copies * callsInOneCopy;

/** Each link is read and judged anew: replay remembers neither files nor commands. */
function linkCopies(box: Sandbox, folder: string, times: number) {
  return Array.from({ length: times }, (_, copy) => {
    const parent = path.join(box.repo, folder, String(copy));
    mkdirSync(parent, { recursive: true });
    return samples.map(({ file }, sample) => {
      const link = path.join(parent, `${sample}-${path.basename(file)}`);
      symlinkSync(file, link);
      return [link, sample];
    });
  }).flat();
}

/** As a repository keeps sessions: ATIF, without tool output. No two files are equal, or Git would store one. */
function commitCorpus(box: Sandbox) {
  for (let copy = 0; copy < copies; copy++) {
    for (const [n, trace] of samples.flatMap(({ traces }) => traces).entries()) {
      const stripped = trace.calls.map((call) => ({ ...call, result: undefined }));
      const text = renderAtif({ ...trace, calls: stripped, sessionId: `${copy}-${n}` });
      box.write({ [`.thymus/corpus/${copy}/${n}.json`]: text });
    }
  }
  box.commit("Add the corpus");
}

const [plain, large] = [new Sandbox(), new Sandbox()];
const thymus = (...args: string[]) => [...plain.cli, ...args, "--json"];

async function replay(box: Sandbox, folder: string, expected: number) {
  const run = await measure(box, thymus("replay", folder));
  assert.equal(JSON.parse(run.stdout).calls, expected, run.stderr);
  return run;
}

async function gate() {
  const run = await measure(large, thymus("gate", "--base", "HEAD~1"));
  const preserves = JSON.parse(run.stdout).children.find(({ id }) => id === "preserves");
  assert.ok(JSON.stringify(preserves).includes(count(calls, "past call")), run.stdout.slice(0, 4_000));
  assert.ok(JSON.stringify(preserves).includes(count(2_000 * SCALE, "incident")), preserves.reason);
  return run;
}

try {
  plain.write(textsOf({ ...MINIMAL, ...recordsIn("app/starter") }));
  const commands = samples.map((sample) => callsOf(sample).flatMap((call) => actionOf(call).command ?? []));
  plain.write({ "to-parse.json": JSON.stringify({ commands, files: linkCopies(plain, "once", copies) }) });
  linkCopies(plain, "tenfold", copies * 10);
  large.initRepo(textsOf(largeRecords({ policies: 1_000 * SCALE, incidents: 2_000 * SCALE })));
  commitCorpus(large);
  large.commit("Fix one more incident", textsOf(oneMoreFix()));

  const parseOnly = [process.execPath, path.join(CHECKOUT, "test/bench/only-parse.mjs"), "to-parse.json"];
  const [parses, replays] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    parses.push(await measure(plain, parseOnly));
    replays.push(await replay(plain, "once", calls));
  }
  const [parsed, once] = [middleOf(parses), middleOf(replays)];
  const sharded = await measure(
    plain,
    ...["1/2", "2/2"].map((share) => thymus("replay", "once", "--shard", share)),
  );
  const tenfold = await replay(plain, "tenfold", calls * 10);
  const corpus = await replay(large, ".thymus/corpus", calls);
  const gated = await gate();

  console.log(`${count(calls, "call")} in ${count(copies * samples.length, "file")}\n`);
  console.log("| Subject | Time | Processor time | Peak memory |\n| --- | --: | --: | --: |");
  for (const [name, { seconds, cpu, megabytes }] of Object.entries({
    "Only reading and parsing": parsed,
    Replay: once,
    "Replay, as two shards at once": sharded,
    "Replay, ten times the calls": tenfold,
    "Replay in the large repository": corpus,
    "The gate in the large repository": gated,
  })) {
    console.log(`| ${name} | ${seconds.toFixed(1)} s | ${cpu.toFixed(1)} s | ${megabytes.toFixed(0)} MB |`);
  }
  console.log();
  atMost("replay against only parsing", once.seconds / parsed.seconds, 3);
  atMost("ten times the calls", tenfold.seconds / once.seconds, 11);
  atMost(`peak memory at ${count(calls * 10, "call")}`, tenfold.megabytes, 300, " MB");
  atMost("the gate against one replay", gated.seconds / corpus.seconds, 2.5);
} finally {
  plain.dispose();
  large.dispose();
}
