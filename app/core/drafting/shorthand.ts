/** In "`terraform apply` or `destroy`", the second name takes its first words from the one before. */
import { runsOf } from "../effects/command-text.ts";
import { grammarOf } from "../effects/programs/catalog.ts";
import { VERBS } from "../effects/programs/habits.ts";

/** Tells whether a list of commands may have such a name. Read as a program, it would make the wrong rule. */
export function mayHaveShorthand(commands: readonly string[]): boolean {
  return commands.some((command, at) =>
    commands.slice(0, at).some((earlier) => mayContinue(command, earlier)),
  );
}

function mayContinue(command: string, earlier: string): boolean {
  const [word = "", next] = command.split(" ");
  const [, ...subcommand] = earlier.split(" ").filter((each) => !each.startsWith("-"));
  if (subcommand.length === 0 || !/^[a-z][a-z-]*$/.test(word)) return false;
  if (runsOf(earlier).some(({ program }) => program === word)) return false;
  if (next !== undefined) return grammarOf(word) === undefined && subcommand.includes(word);
  return grammarOf(word) === undefined || VERBS.test(word);
}
