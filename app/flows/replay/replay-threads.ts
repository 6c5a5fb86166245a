import type { PolicySet } from "../../core/policy/policy-set.ts";
import type { FileReplay } from "../../core/replay/files.ts";
import { isInShare, type Share } from "../../core/replay/shards.ts";
import { replayerOf, type ReplayOptions } from "./replay.ts";
import { onTwoThreads } from "./two-threads.ts";

/** Replays files on two threads, by position, for `ReplayOptions.judged`. Whatever is missing is judged afterwards. */
export function replayOnTwoThreads(
  set: PolicySet,
  files: readonly string[],
  share: Share | undefined,
  options: ReplayOptions,
): Promise<Map<number, FileReplay>> {
  const positions = [...files.keys()].filter((position) => !share || isInShare(share, position));
  const work = { bundle: "dist/cli/replay-worker.js", files, positions, env: options.env };
  return onTwoThreads(set, work, replayerOf(set, files, options));
}
