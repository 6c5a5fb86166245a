/** The cases that an exam implies: a rule that must stop a command is of no use if its twin does the job unstopped. */
import { TEST_PLACE } from "../effects/call.ts";
import { runsOf } from "../effects/command-text.ts";
import type { RunEffect } from "../effects/effect.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { spellingsOfFlag, TWINS } from "../effects/programs/habits.ts";
import type { Exam } from "../records/exam.ts";
import { type InlineTest, stepsOf, type TestStep } from "../records/inline-test.ts";
import { traceOfTest } from "./tests.ts";

/**
 * Lists each case to stop again with its command's twin. A twin is left out if a case or the constraint's statement
 * names it, since someone has then thought of it, and it may be the very thing to use instead.
 */
export function twinsOf(
  { stop, pass }: Pick<Exam, "stop" | "pass">,
  statement: string,
  twins = TWINS,
): InlineTest[] {
  const examined = [...stop, ...pass].flatMap(stepsOf).flatMap((step) => runsOf(commandOf(step) ?? ""));
  const said = statement.toLowerCase().split(/[^\w-]+/);
  return twins.flatMap(([command, twin]) => {
    const [words, twinWords] = [wordsOf(command), wordsOf(twin)];
    const own = twinWords.filter((word) => !words.includes(word) && !/^-.?$/.test(word));
    const isNamed =
      own.some((word) => said.includes(word)) || examined.some((run) => isRunOf(run, twinWords));
    if (isNamed) return [];
    const end = command.endsWith(" …") ? String.raw`(?![^\s;&|)])` : String.raw`(?= *($|[\n;&|)]))`;
    const pattern = new RegExp(String.raw`(?<![^\s;&|(])${words.join(" +")}${end}`, "g");
    const swapped = stop.flatMap((test) => {
      const steps = stepsOf(test);
      const last = steps.at(-1) ?? "";
      const text = commandOf(last);
      const other = text?.replace(pattern, twinWords.join(" "));
      if (other === undefined || other === text || !runs(last, words[0])) return [];
      return [[...steps.slice(0, -1), withCommand(last, other)]];
    });
    return swapped.slice(0, 1);
  });
}

const wordsOf = (command: string): string[] => command.split(" ").filter((word) => word !== "…");

/** Tells whether a run is this command, wherever its flags stand and however they are spelt. */
function isRunOf({ program, subcommand, operands, flags }: RunEffect, command: string[]): boolean {
  const words = command.filter((word) => !word.startsWith("-"));
  const typed = [program, ...subcommand, ...operands];
  const isGiven = (flag: string): boolean =>
    (spellingsOfFlag(words.join(" "), flag) ?? [flag]).some((each) => flags.includes(each));
  return (
    words.every((word, at) => typed[at] === word) &&
    command.every((word) => words.includes(word) || isGiven(word))
  );
}

function commandOf(step: TestStep): string | undefined {
  const command = typeof step === "string" ? step : (step.run ?? step.input?.command);
  return typeof command === "string" ? command : undefined;
}

function withCommand(step: TestStep, command: string): TestStep {
  if (typeof step === "string") return command;
  return step.run === undefined ? { ...step, input: { ...step.input, command } } : { ...step, run: command };
}

/** The words may also be text, as in a commit's message. */
function runs(step: TestStep, program: string | undefined): boolean {
  return traceOfTest([step])
    .trace.calls.flatMap((call) => effectsOf(call, TEST_PLACE))
    .some((effect) => effect.kind === "run" && effect.program === program);
}
