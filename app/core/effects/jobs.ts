/** Which programs are piped into which, and which are not waited for. */
import type { Call } from "./call.ts";
import type { Effect, RunEffect } from "./effect.ts";
import type { Stream } from "./flow.ts";
import { ELLIPSIS } from "./marks.ts";
import type { ReadState } from "./reading.ts";

/** One command of a pipeline: where its effects begin, and what it prints. */
export interface PipelineStage {
  start: number;
  output: Stream;
}

/** For each output, the programs of the earlier stages of the pipelines that print into it. */
const upstream = new WeakMap<Stream, RunEffect[]>();

const printersOf = (output: Stream): RunEffect[] => [
  ...output.filter((source) => "program" in source),
  ...(upstream.get(output) ?? []),
];

/** Notes on each program that prints into a pipe all the programs that come after it. */
export function markPiped(stages: readonly PipelineStage[], reading: ReadState): void {
  const last = stages.at(-1)?.output;
  if (!last) return;
  const feeders = upstream.get(last) ?? [];
  upstream.set(last, feeders);
  const later = new Set<string>();
  let end = reading.effects.length;
  for (const { start, output } of stages.toReversed()) {
    for (const source of output === last ? [] : printersOf(output)) {
      // A pipeline of very many programs is left unknown rather than stopped for its size.
      const programs = reading.canAfford(later.size) ? [...later] : [ELLIPSIS];
      reading.spend(programs.length);
      feeders.push(source);
      (source.pipedTo ??= []).push(...programs);
    }
    for (const effect of reading.effects.slice(start, end)) {
      if (effect.kind === "run") later.add(effect.program);
      else if (effect.kind === "unknown" && effect.of === "run") later.add(ELLIPSIS);
    }
    end = start;
  }
}

/** Notes that nothing waits for these programs, and so that the call does not show how they end. Returns them. */
export function markDetached(effects: readonly Effect[]): RunEffect[] {
  const runs = effects.filter((effect) => effect.kind === "run");
  for (const run of runs) run.background = run.masked = true;
  return runs;
}

/** Reads a command that the shell sends to the background, where a later `wait` finds it. */
export function inBackground(reading: ReadState, read: () => string): string {
  const { length } = reading.effects;
  const output = read();
  const started = reading.effects.slice(length).filter((effect) => !("background" in effect));
  for (const run of markDetached(started)) reading.jobs.push(run);
  return output;
}

/** Takes in a `wait`. Which jobs it names is only known at run time, so it counts for all. */
export function markAwaited({ jobs }: ReadState): void {
  for (const run of jobs.splice(0)) delete run.background;
}

/** Tells whether a program returns without waiting for what it starts. */
export function detaches({ program, flags }: RunEffect): boolean {
  if (program === "tmux") return true;
  if (program === "setsid") return flags.includes("-f") || flags.includes("--fork");
  const canDetach = /^(screen|(docker|podman)(-compose)?)$/.test(program);
  return canDetach && (flags.includes("-d") || flags.includes("--detach"));
}

/** Tells whether an agent has asked its shell tool not to wait. */
export function isDetached({ tool, input }: Call): boolean {
  const flags = [input.run_in_background, input.is_background, input.isBackground, input.detach];
  return flags.includes(true) || input.mode === "async" || tool === "Monitor";
}
