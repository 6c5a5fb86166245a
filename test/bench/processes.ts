/** The time and memory of whole processes. */
import assert from "node:assert/strict";
import path from "node:path";
import { sum } from "../../app/core/base/collections.ts";
import { CHECKOUT, type Sandbox } from "../support/sandbox.ts";

/** Runs the commands at once. The shell's `times` gives the processor time of each, its children included. */
export async function measure(box: Sandbox, ...commands: string[][]) {
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(CHECKOUT, "test/bench/peak-memory.cjs"))}`,
  };
  const start = performance.now();
  const runs = await Promise.all(
    commands.map((command) => box.run(["sh", "-c", '"$@"; times >&2', "sh", ...command], { env })),
  );
  const seconds = (performance.now() - start) / 1_000;
  const all = (pattern: RegExp) => runs.flatMap(({ stderr }) => [...stderr.matchAll(pattern)]);
  assert.equal(all(/^peak /gm).length, commands.length, runs[0].stderr);
  return {
    seconds,
    cpu: sum(all(/(\d+)m([\d.]+)s/g).map(([, minutes, rest]) => Number(minutes) * 60 + Number(rest))),
    megabytes: sum(all(/^peak (\d+)/gm).map(([, kilobytes]) => Number(kilobytes) / 1024)),
    stdout: runs[0].stdout,
    stderr: runs[0].stderr,
  };
}

export const middleOf = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
