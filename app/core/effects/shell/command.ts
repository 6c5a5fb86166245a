import type { Assignment, Command } from "unbash";
import { flatMap } from "../../base/collections.ts";
import type { Stream } from "../flow.ts";
import { UNKNOWN, derivedFrom, isKnown } from "../marks.ts";
import { discloseBuiltin } from "../programs/disclosure.ts";
import type { Site } from "../programs/invocation.ts";
import { announce, runProgram } from "../programs/run.ts";
import { builtinNamed } from "./builtins.ts";
import { withRedirects } from "./redirects.ts";
import type { FunctionDefinition } from "./scope.ts";
import type { Shell } from "./shell.ts";
import { expandDeclared, expandText, expandWord } from "./words.ts";
import { withClobbers } from "./zsh.ts";

/** The two ways in which a simple command leads back to whole scripts. */
export interface Reentry {
  readShell: Site["readShell"];
  readBody(body: FunctionDefinition["body"], shell: Shell): string;
}

function assignedValues(assignment: Assignment, shell: Shell): string[] {
  return shell.reading.flow.assign(assignment.name, () => valuesOf(assignment, shell));
}

function valuesOf({ name, value, append, index }: Assignment, shell: Shell): string[] {
  const before = append || index ? shell.scope.values(name) : [];
  shell.reading.spend(before.length);
  if (value.type === "ArrayValue") {
    const elements = value.elements.flatMap((element) => expandWord(element, shell));
    return value.elements.some(({ text }) => text.startsWith("[")) ? [UNKNOWN] : [...before, ...elements];
  }
  const text = expandText(value, shell);
  const position = index ? expandText(index, shell) : "0";
  if (!/^\d+$/.test(position) || Number(position) > before.length) return [derivedFrom(text)];
  const at = Number(position);
  return before.toSpliced(at, 1, (append ? (before[at] ?? "") : "") + text);
}

/** The operand of `export`, `local` and their kin. An array is assigned here, and only its name is passed on. */
function declaration(assignment: Assignment, shell: Shell): string[] {
  const { name, value, index, append } = assignment;
  if (value.type === "Word" && !index) {
    return shell.reading.flow
      .assign(name, () => expandDeclared(value, shell))
      .map((text) => `${name}${append ? "+" : ""}=${text}`);
  }
  shell.scope.set(name, assignedValues(assignment, shell));
  return [name];
}

/** Sets the variables in front of a command for as long as it runs. */
function withPrefix(assignments: Assignment[], shell: Shell, run: () => string): string {
  const { scope } = shell;
  const before = assignments.map(({ name }) => [name, scope.variables.get(name)] as const);
  for (const assignment of assignments) scope.set(assignment.name, assignedValues(assignment, shell), true);
  const output = run();
  for (const [name, variable] of before) scope.restore(name, variable);
  return output;
}

function callFunction(
  argv: string[],
  definition: FunctionDefinition,
  shell: Shell,
  reentry: Reentry,
): string {
  const { scope } = shell;
  const { positional, hidden } = scope;
  const args = argv.slice(1);
  // Whatever a recursive call would do, the call that is under way does too.
  if (definition.running) return UNKNOWN;

  definition.called = true;
  const locals: typeof hidden = new Map();
  scope.positional = [positional[0] ?? UNKNOWN, ...args];
  scope.hidden = locals;
  definition.running = true;
  const { flow } = shell.reading;
  const output = flow.within({ handed: flow.now.words }, () =>
    reentry.readBody(definition.body, { ...shell, source: definition.source }),
  );
  definition.running = false;
  for (const [local, variable] of locals) scope.restore(local, variable);
  scope.positional = positional;
  scope.hidden = hidden;
  return output;
}

function dispatch(argv: string[], fragment: string, shell: Shell, reentry: Reentry): string {
  const { reading, scope, stdin, piped, masked } = shell;
  const definition = scope.definition(argv[0] ?? "");
  if (definition) return callFunction(argv, definition, shell, reentry);

  const { cwd, openEnv } = scope;
  const site = {
    reading,
    cwd,
    stdin,
    piped,
    masked,
    fragment,
    openEnv,
    env: scope.environment(),
    readShell: reentry.readShell,
  };
  const own = argv[0] === "builtin" || argv[0] === "command" ? argv.slice(1) : argv;
  const builtin = builtinNamed(own[0] ?? "");
  if (!builtin) return runProgram(argv, site);
  const call = announce(own, site);
  discloseBuiltin(call);
  return builtin(call, shell) ?? "";
}

export function readCommand(command: Command, shell: Shell, reentry: Reentry): string {
  const words: Stream = [];
  return shell.reading.flow.within({ words }, () => readWords(command, shell, reentry));
}

function readWords(command: Command, shell: Shell, reentry: Reentry): string {
  const { flow } = shell.reading;
  const { words, redirects } = withClobbers(command);
  const assignments = command.prefix.filter((item) => item.type === "Assignment");
  const argv = flatMap(words, (arg) =>
    arg.type === "Word" ? expandWord(arg, shell) : declaration(arg, shell),
  );
  // A script's text may have been put together by the shell that started it.
  if (!isKnown(shell.source.slice(command.pos, command.end))) flow.now.words.push(flow.now.handed);
  return withRedirects(redirects, shell, (inner) => {
    if (argv.length > 0) {
      const fragment = shell.source.slice(command.pos, command.end);
      const output = withPrefix(assignments, shell, () => dispatch(argv, fragment, inner, reentry));
      shell.scope.set("_", argv.slice(-1), false);
      return output;
    }
    for (const assignment of assignments) shell.scope.set(assignment.name, assignedValues(assignment, shell));
    // `$(< file)` gives the file's text.
    if (!redirects.some(({ operator }) => operator === "<")) return "";
    flow.now.output.push(flow.now.input);
    return inner.stdin;
  });
}
