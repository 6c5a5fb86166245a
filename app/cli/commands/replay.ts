import { InvalidArgumentError } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { countUnknown, type Replay } from "../../core/replay/files.ts";
import { policySetOf } from "../../core/replay/in-force.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { gatherPaths, gatherSessions, replayFiles, totalOf } from "../../flows/replay.ts";
import { loadLayeredSnapshot } from "../../flows/layered-snapshot.ts";
import { requireValid } from "../../flows/working-snapshot.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderReplay, replayJson } from "../../report/replay.ts";
import { defineCommand, type ExitCode } from "../command.ts";

interface Options {
  last: number;
  all?: boolean;
  saveCorpus?: boolean;
  corpusSize: number;
}

export const command = defineCommand<Options, [paths: string[]]>({
  configure: (replay) =>
    replay
      .argument("[paths...]", "trace files or folders (default: this repository's sessions on this machine)")
      .option("--last <n>", "with no paths, how many of the latest sessions to read", parseCount, 100)
      .option("--all", "list every call, not the first few for each rule")
      .option("--save-corpus", "keep a redacted sample of the sessions in .thymus/corpus/")
      .option("--corpus-size <n>", "the most sessions that --save-corpus keeps", parseCount, 50),
  examples: ["thymus replay", "thymus replay runs/ session.jsonl --json", "thymus replay --save-corpus"],

  async run(context, options, paths) {
    const { env } = context;
    const { root, snapshot } = loadLayeredSnapshot(context);
    requireValid(validateSnapshot(snapshot));
    const set = policySetOf(snapshot);

    const { files, errors } = paths.length > 0 ? gatherPaths(paths) : gatherSessions(root, env, options.last);
    if (paths.length === 0 && files.length === 0) {
      throw new ThymusError(
        `No session of Claude Code, Codex, Gemini CLI or Copilot on this machine began in ${root}.`,
        'Work with an agent here first, or name a file or folder: "thymus replay PATH".',
      );
    }
    const onFile = (done: number, file: string): void =>
      context.progress(plainText(`Replaying ${done + 1} of ${files.length}: ${file}`));
    const replays = replayFiles(set, files, { env, onFile });
    const total = totalOf(replays, errors);

    let corpus;
    if (options.saveCorpus) {
      // Loaded only here, because it brings in secretlint.
      const { saveCorpus } = await import("../../flows/save-corpus.ts");
      const onSession = (done: number): void => context.progress(`Redacting session ${done + 1}`);
      const read = replays.map(({ file }) => file);
      corpus = await saveCorpus(read, { root, set, env, size: options.corpusSize, onSession });
    }
    const style = { color: context.color, all: options.all === true };
    return { exit: exitOf(total), json: replayJson(total, corpus), text: renderReplay(total, style, corpus) };
  },
});

function exitOf(replay: Replay): ExitCode {
  if (replay.stops.length > 0) return 1;
  return replay.traces === 0 || (replay.calls === 0 && countUnknown(replay) > 0) ? 2 : 0;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}
