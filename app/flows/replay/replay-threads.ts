/** Shares a long replay between this thread and a second one. More would cost a heap each: shards use more cores. */
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { packPolicies, type PolicySet, type PolicySetOptions } from "../../core/policy/policy-set.ts";
import type { FileReplay } from "../../core/replay/files.ts";
import { isInShare, type Share } from "../../core/replay/shards.ts";
import { packagePath } from "../../machine/package-root.ts";
import { replayerOf, type ReplayOptions } from "./replay.ts";

/** Both threads take the next of `positions` until none is left. */
export interface ReplayJob {
  files: readonly string[];
  positions: readonly number[];
  /** How many positions have been taken, in shared memory. */
  taken: Int32Array;
  packed: string;
  vocabularies: Omit<PolicySetOptions, "engines">;
  env: NodeJS.ProcessEnv;
}

/** With fewer, the first thread is done by the time that the second has warmed up. */
export const FILES_WORTH_A_THREAD = 500;

/** Each thread optimises the same code anew, on cores that are both busy. Less inlining makes that cheaper. */
const LIGHT_OPTIMISING = "--max-inlined-bytecode-size-cumulative=200";

/** Nearly all that a replay allocates is garbage once its file is done, and V8 would let each heap grow fourfold. */
const SMALL_HEAPS = "--heap-growing-percent=30";

/** For the same reason the second thread's young generation, which would take 48 MB, can be small at little cost. */
const SMALL_NURSERY = { maxYoungGenerationSizeMb: 12 };

/**
 * Replays files on two threads, by position, for `ReplayOptions.judged`. Whatever is missing is judged afterwards, so
 * a second thread that is not worth starting, or that dies, changes only how long the replay takes.
 */
export async function replayOnTwoThreads(
  set: PolicySet,
  files: readonly string[],
  share: Share | undefined,
  options: ReplayOptions,
): Promise<Map<number, FileReplay>> {
  const positions = [...files.keys()].filter((position) => !share || isInShare(share, position));
  const judged = new Map<number, FileReplay>();
  if (positions.length < FILES_WORTH_A_THREAD || availableParallelism() < 2) return judged;

  const job: ReplayJob = {
    files,
    positions,
    taken: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    packed: packPolicies(set.all()),
    vocabularies: { vocabulary: set.vocabulary, centralVocabulary: set.centralVocabulary },
    env: { ...options.env },
  };
  for (const flag of [LIGHT_OPTIMISING, SMALL_HEAPS]) setFlagsFromString(flag);
  const worker = new Worker(packagePath("dist/cli/replay-worker.js"), {
    workerData: job,
    resourceLimits: SMALL_NURSERY,
  });
  const theirs = new Promise<FileReplay[]>((resolve) => {
    worker.once("message", resolve).once("error", () => resolve([]));
  });
  try {
    for (const each of [...takeShare(set, job, options), ...(await theirs)]) judged.set(each.position, each);
    return judged;
  } finally {
    await worker.terminate();
  }
}

export function takeShare(
  set: PolicySet,
  { files, positions, taken }: ReplayJob,
  options: ReplayOptions,
): FileReplay[] {
  const replayAt = replayerOf(set, files, options);
  const replays: FileReplay[] = [];
  for (;;) {
    const position = positions[Atomics.add(taken, 0, 1)];
    if (position === undefined) return replays;
    replays.push(replayAt(position));
  }
}
