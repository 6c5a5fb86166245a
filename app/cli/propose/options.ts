/** The options that say who drafts a proposal, and the drafter that they make. */
import { confirm, select } from "@clack/prompts";
import { type Command, Option } from "commander";
import { AGENTS } from "../../agents/agents.ts";
import { parseDuration } from "../../core/base/duration.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { BRIEF_ROLES, type BriefRole } from "../../core/drafting/briefs/brief.ts";
import type { Guidance } from "../../core/drafting/rule.ts";
import { fileOf } from "../../core/records/files.ts";
import { presentAgents } from "../../flows/enforcement/install.ts";
import { type Answerer, MAX_ROUNDS } from "../../flows/proposals/examined-draft.ts";
import type { DraftSource, GivenFile } from "../../flows/proposals/plan-draft.ts";
import type { Matter } from "../../flows/proposals/propose-fix.ts";
import { plainText } from "../../report/diagnostics.ts";
import {
  ANSWERING_AGENTS,
  answerBrief,
  parseRespondent,
  type Respondent,
  titleOfRespondent,
} from "../../trials/runner/answer-brief.ts";
import { readNamedYaml } from "../arguments.ts";
import type { Context } from "../command.ts";
import { callingAgent, isPerson } from "../person.ts";
import { answered } from "../prompts/answered.ts";

export interface ProposeOptions extends Guidance {
  pr: boolean;
  dryRun?: boolean;
  with?: string;
  timeout: string;
  /** Where to propose, if not here. No flag sets it, and paths that the person typed stay relative to here. */
  checkout?: string;
  from?: string;
  exam?: string;
  brief?: BriefRole;
}

export const DEFAULT_TIMEOUT = "5m";
const LONGEST_RUN_MS = 3_600_000;

export function configureProposal(command: Command): Command {
  const builtIn = ["about", "requires"];
  const options = [
    new Option(
      "--with <agent>",
      `have ${ANSWERING_AGENTS.join(", ")} or command:PROGRAM write the exam and the draft`,
    ).conflicts(["from", ...builtIn]),
    new Option("--timeout <time>", "how long each run of --with may take").default(DEFAULT_TIMEOUT),
    new Option("--from <policy>", "take the draft from this file").conflicts(builtIn),
    new Option("--exam <file>", "take the exam from this file"),
    new Option("--brief <role>", "print what that role is given, and change nothing")
      .choices(BRIEF_ROLES)
      .conflicts(["with", "from", "exam", ...builtIn]),
    new Option("--about <text>", "text in the part of the call that broke the constraint"),
    new Option("--requires <command>", "what must have succeeded first, for a constraint about order"),
    new Option("--no-pr", "commit on a new branch, and push nothing"),
    new Option("--dry-run", "show the draft, and change nothing"),
  ];
  return options.reduce((each, option) => each.addOption(option), command);
}

/** Tells whether the options ask for a draft, and not only for the one that is there to be submitted. */
export function asksForDraft(options: ProposeOptions): boolean {
  return [options.with, options.from, options.exam, options.about, options.requires].some(
    (each) => each !== undefined,
  );
}

export function loadGiven({ cwd }: Context, name: string): GivenFile {
  return { path: name, file: fileOf(readNamedYaml(cwd, name)) };
}

export function draftSourceOf(context: Context, options: ProposeOptions, matter: Matter): DraftSource {
  const { about, requires, from } = options;
  if (options.with !== undefined) {
    return { answerer: answererFor(context, parseRespondent(options.with), options, matter) };
  }
  if (from === undefined) return { guidance: { about, requires } };
  const name = isPerson(context) ? undefined : callingAgent(context.env);
  return { policy: loadGiven(context, from), by: name ? { kind: "agent", name } : { kind: "human" } };
}

/** Asks a person which of their agents, if any, should draft what thymus could not. */
export async function offerAgent({ env }: Context, why: string): Promise<string | undefined> {
  const agents = presentAgents(env).filter((name) => ANSWERING_AGENTS.includes(name));
  if (agents.length === 0) return undefined;
  const options = [
    { value: "", label: "No" },
    ...agents.map((value) => ({ value, label: AGENTS[value].title })),
  ];
  return (
    (await answered(select({ message: plainText(`${why} Have your agent draft it?`), options }))) || undefined
  );
}

function answererFor(
  context: Context,
  respondent: Respondent,
  options: ProposeOptions,
  matter: Matter,
): Answerer {
  const timeMs = parseDuration(options.timeout, LONGEST_RUN_MS);
  const title = titleOfRespondent(respondent);
  let hasTold = false;
  const tell = async (): Promise<void> => {
    const sent = matter.filed ? "the constraint and the incident's redacted calls" : "the sentence";
    context.notify(
      plainText(
        `${title} will be sent ${sent}, and nothing else of the repository. "--brief drafter" prints all of it.`,
      ),
    );
    if (context.interactive && !(await answered(confirm({ message: "Send it?" })))) {
      throw new ThymusError("Cancelled.", "Nothing was sent or changed.");
    }
    hasTold = true;
  };
  return {
    name: "agent" in respondent ? respondent.agent : "command",
    async answer(brief, { role, round }) {
      if (!hasTold) await tell();
      const again = round > 1 ? ` again (round ${round} of ${MAX_ROUNDS})` : "";
      context.notify(plainText(`${title} is writing the ${role === "examiner" ? "exam" : "draft"}${again}…`));
      return answerBrief(respondent, brief, { cwd: context.cwd, env: context.env, timeMs });
    },
  };
}
