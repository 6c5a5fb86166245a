import path from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { errorsOf } from "../../core/base/diagnostics.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import { shareableLabel } from "../../core/evidence/names.ts";
import {
  type Figures,
  importOutcomes,
  isAmount,
  recordTaskOutcome,
} from "../../flows/evidence/record-outcome.ts";
import { requireClone } from "../../machine/clone.ts";
import type { OutcomeLine } from "../../machine/log.ts";
import { plainText, renderDiagnostics } from "../../report/diagnostics.ts";
import { defineCommand, exitWhen } from "../command.ts";

interface Options {
  success?: boolean;
  failure?: boolean;
  firstPass?: boolean;
  failureMode?: string;
  tokens?: number;
  cost?: number;
  context?: string;
  from?: string[];
}

export const command = defineCommand<Options, [session: string | undefined]>({
  configure: (outcome) =>
    outcome
      .argument("[session]", "the agent's id for the session (default: the latest in this clone)")
      .addOption(new Option("--success", "the task was done").conflicts(["failure", "failureMode"]))
      .option("--failure", "it was not")
      .addOption(
        new Option("--first-pass", "it was done with no correction or retry").conflicts([
          "failure",
          "failureMode",
        ]),
      )
      .option("--no-first-pass", "it needed a correction or a retry")
      .option("--failure-mode <name>", "how it failed, in up to four words", parseLabel)
      .option("--tokens <n>", "the tokens that it used", (text) => Math.round(parseAmount(text)))
      .option("--cost <usd>", "what it cost, in US dollars", parseAmount)
      .option("--context <name>", "the kind of work, by which a skill's results are compared", parseLabel)
      .option("--from <paths...>", "read outcomes from trace files or folders"),
  examples: [
    "thymus outcome --success --first-pass",
    "thymus outcome --failure-mode wrong-file --tokens 182000 --cost 1.40",
    "thymus outcome --from runs/",
  ],
  run(context, options, session) {
    const clone = requireClone(context.env, context.cwd);
    const figures = figuresGiven(options);
    if (options.from) {
      if (session !== undefined)
        throw new ThymusError("A trace names its own session.", "Give a session or --from, not both.");
      const paths = options.from.map((each) => path.resolve(context.cwd, each));
      const { recorded, silent, diagnostics } = importOutcomes(clone, paths, figures, context);
      const unknown =
        silent > 0 ? ` ${count(silent, "trace says", "traces say")} nothing of how it ended.` : "";
      const summary = `Recorded ${count(recorded.length, "outcome")}.${unknown}`;
      return {
        exit: exitWhen({ unevaluated: recorded.length === 0, violated: errorsOf(diagnostics).length > 0 }),
        json: { outcomes: recorded.map(outcomeJson), diagnostics },
        text: [renderDiagnostics(diagnostics), summary].filter(Boolean).join("\n"),
      };
    }
    if (Object.keys(figures).length === 0) {
      throw new ThymusError(
        "How did the task end?",
        "Add --success or --failure, or read traces with --from.",
      );
    }
    const line = recordTaskOutcome(clone, session, figures, context.now);
    const ending = line.success ? "a success" : "a failure";
    const what = line.success === undefined ? "the figures" : ending;
    const text = plainText(`Recorded ${what} for ${line.agent} session ${line.session}.`);
    return { exit: 0, json: { outcomes: [outcomeJson(line)], diagnostics: [] }, text };
  },
});

/** Only what was given, so that it adds to what is known and erases nothing. */
function figuresGiven({ success, failure, firstPass, failureMode, tokens, cost, context }: Options): Figures {
  const figures: Figures = {
    success: failure || failureMode ? false : success || firstPass || undefined,
    first_pass: firstPass,
    failure_mode: failureMode,
    tokens,
    cost_usd: cost,
    context,
  };
  return Object.fromEntries(Object.entries(figures).filter(([, value]) => value !== undefined));
}

function outcomeJson(line: OutcomeLine): object {
  const fields = ["success", "first_pass", "failure_mode", "tokens", "cost_usd", "context"] as const;
  return {
    session: line.session,
    agent: line.agent,
    ...Object.fromEntries(fields.map((key) => [key, line[key] ?? null])),
  };
}

function parseLabel(text: string): string {
  const label = shareableLabel(text);
  if (label) return label;
  throw new InvalidArgumentError(
    "Give up to four plain words, as in wrong-file. They may be pushed with the counts.",
  );
}

function parseAmount(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && isAmount(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a plain number, as in 1.40.");
}
