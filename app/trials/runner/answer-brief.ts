/** One run of the user's own agent, or of any program, on a brief. */
import { statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { AGENTS } from "../../agents/agents.ts";
import { AGENT_NAMES, type AgentName } from "../../agents/hook-event.ts";
import { ThymusError, unlessRefused } from "../../core/base/errors.ts";
import { didYouMean } from "../../core/base/suggest.ts";
import { count, excerpt, series } from "../../core/base/words.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import { type Ended, runProcess } from "./process.ts";
import { withScratch } from "./scratch.ts";

/** An agent by its name, or a command line that the user typed. */
export type Respondent = { agent: AgentName } | { command: string };

const COMMAND = "command:";

/** Codex repeats the brief and its reasoning on standard error, which counts too. */
const OUTPUT_BYTES = 512 * 1024;

export const ANSWERING_AGENTS = AGENT_NAMES.filter((name) => AGENTS[name].answering);

/** Reads the value of `--with`. An agent may go by its program's name. */
export function parseRespondent(text: string): Respondent {
  const command = text.startsWith(COMMAND) ? text.slice(COMMAND.length).trim() : "";
  if (command) return { command };
  const agent = ANSWERING_AGENTS.find((name) => [name, AGENTS[name].program].includes(text));
  if (agent) return { agent };
  const choices = `Write ${series([...ANSWERING_AGENTS, `${COMMAND}PROGRAM`], "or")}.`;
  throw new ThymusError(`thymus cannot draft with "${text}".`, didYouMean(text, ANSWERING_AGENTS, choices));
}

export function titleOfRespondent(respondent: Respondent): string {
  return "agent" in respondent ? AGENTS[respondent.agent].title : `"${excerpt(respondent.command, 60)}"`;
}

export interface BriefRun {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeMs: number;
}

/** Returns what the respondent prints for a brief. An agent runs in an empty folder, and a command in the user's. */
export function answerBrief(respondent: Respondent, brief: string, run: BriefRun): Promise<string> {
  return withScratch({ env: run.env }, async (scratch) => {
    const workspace = "agent" in respondent ? scratch.workspace : run.cwd;
    const env = { ...run.env, PWD: workspace } as Record<string, string>;
    const line =
      "agent" in respondent
        ? prepareAgent(respondent.agent, workspace, env)
        : lineOf(respondent.command, run.cwd);
    const limits = { timeMs: run.timeMs, outputBytes: OUTPUT_BYTES, signal: new AbortController().signal };
    const title = titleOfRespondent(respondent);
    const ended = await runProcess(line, { ...scratch, workspace, env }, { input: brief, limits }).catch(
      (thrown: unknown) => {
        if (!(thrown instanceof ThymusError)) throw thrown;
        throw new ThymusError(
          thrown.message,
          `Check that ${title} is installed and on PATH. Nothing was changed.`,
        );
      },
    );
    if (ended.ending !== "finished") throw failureOf(title, ended, run.timeMs);
    return ended.stdout;
  });
}

function prepareAgent(name: AgentName, folder: string, env: Record<string, string>): string[] {
  const { program, answering, shellVariable } = AGENTS[name];
  // It may refuse to start inside a session of its own.
  Reflect.deleteProperty(env, shellVariable);
  Object.assign(env, answering?.env);
  for (const [file, text] of Object.entries(answering?.files ?? {}))
    writeFileSync(path.join(folder, file), text);
  return [program, ...(answering?.args ?? [])];
}

/** A file's name needs no quotes, whatever is in it. */
function lineOf(command: string, cwd: string): string[] {
  const file = path.resolve(cwd, command);
  return unlessRefused(() => statSync(file).isFile()) ? [file] : ["sh", "-c", command];
}

function failureOf(title: string, { ending, stdout, stderr }: Ended, timeMs: number): ThymusError {
  if (ending === "timed_out") {
    const message = `${title} gave no answer in ${count(Math.round(timeMs / 1000), "second")}, and was stopped.`;
    return new ThymusError(message, "Nothing was changed. Try again, or allow it longer with --timeout.");
  }
  if (ending === "flooded") {
    const message = `${title} printed more than ${count(OUTPUT_BYTES, "byte")}, and was stopped.`;
    return new ThymusError(message, "Nothing was changed. An answer is one short YAML document.");
  }
  const said = [stderr, stdout]
    .flatMap((text) => redactText(text).trim().split("\n").slice(-2))
    .join(" ")
    .trim();
  return new ThymusError(
    said ? `${title} failed: ${excerpt(said, 400)}` : `${title} failed, and did not say why.`,
    "Nothing was changed. Check that it runs by itself, and that you are logged in.",
  );
}
