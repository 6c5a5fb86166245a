import { Option } from "commander";
import { AGENTS } from "../../agents/agents.ts";
import { AGENT_NAMES } from "../../agents/hook-event.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { series } from "../../core/base/words.ts";
import { ROOT } from "../../core/records/files.ts";
import { countUnknown, type Replay } from "../../core/replay/files.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { mergeShards, parseShare, totalOfShard } from "../../core/replay/shards.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { loadLayeredSnapshot } from "../../flows/snapshots/layered-snapshot.ts";
import {
  gatherPaths,
  gatherSessions,
  loadShards,
  replayFiles,
  replayShard,
} from "../../flows/replay/replay.ts";
import { replayOnTwoThreads } from "../../flows/replay/replay-threads.ts";
import { loadStartersBeforeInit } from "../../flows/setup/starters.ts";
import { requireValid } from "../../flows/snapshots/working-snapshot.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderReplay, renderShard, replayJson } from "../../report/replay.ts";
import { parseCount } from "../arguments.ts";
import { defineCommand, type ExitCode } from "../command.ts";

interface Options {
  last: number;
  all?: boolean;
  saveCorpus?: boolean;
  corpusSize: number;
  shard?: string;
  merge?: boolean;
}

export const command = defineCommand<Options, [paths: string[]]>({
  configure: (replay) =>
    replay
      .argument("[paths...]", "trace files or folders (default: this repository's sessions on this machine)")
      .option("--last <n>", "with no paths, how many of the latest sessions to read", parseCount, 100)
      .option("--all", "list every call, not the first few for each rule")
      .option("--save-corpus", "keep a redacted sample of the sessions in .thymus/corpus/")
      .option("--corpus-size <n>", "the most sessions that --save-corpus keeps", parseCount, 50)
      .addOption(
        new Option("--shard <i/n>", "judge only the i-th of n shares of the files").conflicts("saveCorpus"),
      )
      .addOption(
        new Option("--merge", "join the shards' --json output, which the paths name").conflicts([
          "shard",
          "saveCorpus",
        ]),
      ),
  examples: [
    "thymus replay",
    "thymus replay runs/ session.jsonl --json",
    "thymus replay --save-corpus",
    "thymus replay runs/ --shard 1/4 --json > shards/1.json",
    "thymus replay --merge shards/",
  ],

  async run(context, options, paths) {
    const { env } = context;
    const isPlain = !(options.merge ?? options.saveCorpus ?? options.shard);
    const starters = isPlain ? await loadStartersBeforeInit(context.cwd) : undefined;
    if (starters)
      context.notify(`There is no ${ROOT}/ here, so this is what the starter policies would have stopped.`);
    const { root, snapshot } = starters ?? loadLayeredSnapshot(context, { whole: true });
    if (!starters) requireValid(validateSnapshot(snapshot));
    const set = policySetOf(snapshot);
    const style = { color: context.color, all: options.all === true, beforeInit: starters !== undefined };
    if (options.merge) {
      const total = mergeShards(set, loadShards(paths));
      return { exit: exitOf(total), json: replayJson(total, {}), text: renderReplay(total, style) };
    }

    const traces = paths.length > 0 ? gatherPaths(paths) : gatherSessions(root, env, options.last);
    const { files } = traces;
    if (paths.length === 0 && files.length === 0) {
      const agents = AGENT_NAMES.map((name) => AGENTS[name].title);
      throw new ThymusError(
        `No session of ${series(agents, "or")} on this machine began in ${root}.`,
        'Work with an agent here first, or name a file or folder: "thymus replay PATH".',
      );
    }
    const onFile = (done: number, file: string): void =>
      context.progress(plainText(`Replaying ${done + 1} of ${files.length}: ${file}`));
    const share = options.shard === undefined ? undefined : parseShare(options.shard);
    const judged = await replayOnTwoThreads(set, files, share, { env, onFile });
    if (share) {
      const shard = replayShard(set, traces, share, { env, onFile, judged });
      const own = totalOfShard(shard);
      // A share may well be empty. Whether the whole holds anything is for the merge to say.
      const withoutStops = own.errors.length > 0 ? 2 : 0;
      const exit = own.stops.length > 0 ? 1 : withoutStops;
      return { exit, json: replayJson(own, { shard }), text: renderShard(shard, own, style) };
    }

    const { total, read } = replayFiles(set, traces, { env, onFile, judged });
    let corpus;
    if (options.saveCorpus) {
      // Loaded only here, because it brings in secretlint.
      const { saveCorpus } = await import("../../flows/replay/save-corpus.ts");
      const onSession = (done: number): void => context.progress(`Redacting session ${done + 1}`);
      corpus = await saveCorpus(read, { root, set, env, size: options.corpusSize, onSession });
    }
    const exit = exitOf(total);
    return {
      // A job that replays its traces in the wrong folder must not pass.
      exit: starters && paths.length > 0 && exit === 0 ? 2 : exit,
      json: replayJson(total, { corpus }),
      text: renderReplay(total, style, corpus),
    };
  },
});

function exitOf(replay: Replay): ExitCode {
  if (replay.stops.length > 0) return 1;
  // What could not be read may hold a stop, so finding none in the rest is no pass.
  const unread = replay.traces === 0 || replay.errors.length > 0;
  return unread || (replay.calls === 0 && countUnknown(replay) > 0) ? 2 : 0;
}
