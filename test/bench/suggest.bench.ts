/** The built CLI on the everyday sessions: `suggest` against a replay of them under the starter policies. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { count } from "../../app/core/base/words.ts";
import { recordsIn } from "../support/policies.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { Sandbox } from "../support/sandbox.ts";
import { atMost } from "./measure.ts";
import { measure, middleOf } from "./processes.ts";

const folder = process.env.EVERYDAY_SESSIONS;
if (!folder) {
  console.log("Skipped: it needs the transcripts in EVERYDAY_SESSIONS.");
  process.exit(0);
}

/** Below 1, a quick look while tuning. The targets are for 1. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const ROUNDS = SCALE < 1 ? 1 : 3;

/** Each is drafted, so each is judged against every call. */
const INSTRUCTIONS = [
  "Use pnpm, not npm or yarn.",
  "Never run `git reset --hard`.",
  "Never edit `vendor/`.",
  "Never commit `.env` files.",
  "Never use `console.log`.",
  "Never push to main.",
  "Never use --no-verify.",
  "Run `mise run fmt`, `mise run lint` and `mise run test` before committing.",
  "Run `bun run lint` before finishing.",
  "Always pass `--locked` to `cargo build`.",
];

const all = readdirSync(folder).map((name) => path.resolve(folder, name));
const files = all.slice(0, Math.ceil(all.length * SCALE));
const box = new Sandbox();
try {
  box.initRepo({
    ...textsOf({ ...MINIMAL, ...recordsIn("app/starter") }),
    "AGENTS.md": INSTRUCTIONS.join("\n\n"),
  });
  const [replays, suggests] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    replays.push(await measure(box, [...box.cli, "replay", "--json", ...files]));
    suggests.push(await measure(box, [...box.cli, "suggest", "--json", ...files]));
  }
  const [replay, suggest] = [middleOf(replays), middleOf(suggests)];
  const { suggestions, skipped } = JSON.parse(suggest.stdout);
  assert.deepEqual(skipped, []);
  assert.equal(
    suggestions.filter(({ source, rules }) => source === "instructions" && rules).length,
    INSTRUCTIONS.length,
  );

  console.log(`${count(files.length, "session")}, ${count(JSON.parse(replay.stdout).calls, "call")}`);
  for (const [name, { seconds, cpu }] of Object.entries({ replay, suggest })) {
    console.log(`  ${name.padEnd(8)} ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of processor time`);
  }
  atMost("suggest, against a replay", suggest.seconds / replay.seconds, 1.5);
  atMost("suggest's peak memory", Math.max(...suggests.map(({ megabytes }) => megabytes)), 300, " MB");
} finally {
  box.dispose();
}
