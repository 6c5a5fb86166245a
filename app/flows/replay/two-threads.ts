/** Shares the reading of many transcripts with a second thread. More would cost a heap each: shards use more cores. */
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { ENGINES } from "../../core/policy/engines.ts";
import {
  packPolicies,
  type PolicySet,
  type PolicySetOptions,
  unpackPolicySet,
} from "../../core/policy/policy-set.ts";
import { packagePath } from "../../machine/package-root.ts";

interface Work {
  /** The bundle that the second thread runs, from the package's root. It calls `beSecondThread`. */
  bundle: string;
  files: readonly string[];
  positions: readonly number[];
  env: NodeJS.ProcessEnv;
}

/** Both threads take the next of `positions` until none is left. */
interface Job extends Work {
  /** How many positions have been taken, in shared memory. */
  taken: Int32Array;
  packed: string;
  vocabularies: Omit<PolicySetOptions, "engines">;
}

/** With fewer, the first thread is done by the time that the second has warmed up. */
export const FILES_WORTH_A_THREAD = 500;

/** Each thread optimises the same code anew, on cores that are both busy. Less inlining makes that cheaper. */
const LIGHT_OPTIMISING = "--max-inlined-bytecode-size-cumulative=200";

/** Nearly all that a replay allocates is garbage once its file is done, and V8 would let each heap grow fourfold. */
export function keepHeapsSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
}

/** For the same reason the second thread's young generation, which would take 48 MB, can be small at little cost. */
const SMALL_NURSERY = { maxYoungGenerationSizeMb: 12 };

/**
 * Gives the results by position, with `read` doing this thread's part. The caller reads whatever is missing, so a
 * second thread that is not worth starting, or that dies, changes only how long it takes.
 */
export async function onTwoThreads<T>(
  set: PolicySet,
  work: Work,
  read: (position: number) => T,
): Promise<Map<number, T>> {
  if (work.positions.length < FILES_WORTH_A_THREAD || availableParallelism() < 2) return new Map();

  const job: Job = {
    ...work,
    env: { ...work.env },
    taken: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
    packed: packPolicies(set.all()),
    vocabularies: { vocabulary: set.vocabulary, centralVocabulary: set.centralVocabulary },
  };
  keepHeapsSmall();
  setFlagsFromString(LIGHT_OPTIMISING);
  const worker = new Worker(packagePath(work.bundle), {
    workerData: job,
    resourceLimits: SMALL_NURSERY,
  });
  const theirs = new Promise<[number, T][]>((resolve) => {
    worker.once("message", resolve).once("error", () => resolve([]));
  });
  try {
    return new Map([...takeShare(job, read), ...(await theirs)]);
  } finally {
    await worker.terminate();
  }
}

/** Takes this thread's share of its job, and hands the results to the first. */
export function beSecondThread(
  readerOf: (
    set: PolicySet,
    files: readonly string[],
    options: Pick<Work, "env">,
  ) => (position: number) => unknown,
): void {
  const job = workerData as Job;
  const set = unpackPolicySet(job.packed, { engines: ENGINES, ...job.vocabularies });
  parentPort?.postMessage(takeShare(job, readerOf(set, job.files, { env: job.env })));
}

function takeShare<T>({ positions, taken }: Job, read: (position: number) => T): [number, T][] {
  const results: [number, T][] = [];
  for (;;) {
    const position = positions[Atomics.add(taken, 0, 1)];
    if (position === undefined) return results;
    results.push([position, read(position)]);
  }
}
