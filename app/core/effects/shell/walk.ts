import type {
  AndOr,
  CompoundList,
  For,
  Function as ShellFunction,
  ParsedScript,
  Pipeline,
  PipelineNode,
  Select,
  Statement,
  TestExpression,
  While,
} from "unbash";
import { emitUnknown, readRounds, someOf } from "../emit.ts";
import { UNKNOWN, derivedFrom, isKnown, isLiteral, shown } from "../marks.ts";
import type { Site } from "../programs/invocation.ts";
import { inBackground, markPiped, type PipelineStage } from "../jobs.ts";
import { STEP } from "../reading.ts";
import { readEach, readForked } from "./branches.ts";
import { readCommand } from "./command.ts";
import { readGuarded } from "./guards.ts";
import { parseShell } from "./parse.ts";
import { withRedirects } from "./redirects.ts";
import { type FunctionDefinition, ShellScope } from "./scope.ts";
import { type Shell, masking, subshellOf } from "./shell.ts";
import { expandText, expandWord, readArithmetic } from "./words.ts";

/** Every command counts as run, whatever its condition. Each function returns the node's standard output. */

/** As in `npm test || exit 1`. A bare `exit` passes the failure on only if nothing has run since. */
function exitsWithFailure(node: PipelineNode | AndOr | undefined, isFirst = true): boolean {
  if (node?.type === "BraceGroup") {
    const { commands } = node.body;
    const last = commands.at(-1);
    // Anything but a report would be judged as if the step had passed.
    const onlyReports = commands
      .slice(0, -1)
      .every(
        ({ command }) =>
          command.type === "Command" && /^(echo|printf|cat|head|tail)$/.test(command.name?.value ?? ""),
      );
    return (
      onlyReports && !last?.background && exitsWithFailure(last?.command, isFirst && commands.length === 1)
    );
  }
  if (node?.type !== "Command" || node.name?.value !== "exit") return false;
  const status = node.args[0]?.text ?? "$?";
  return status === "$?" ? isFirst : /^[1-9]\d?$/.test(status);
}

function readList(statements: readonly Statement[], shell: Shell): string {
  const readStatement = ({ command, background }: Statement, index: number): string => {
    if (background) return inBackground(shell.reading, () => readNode(command, masking(subshellOf(shell))));
    // `set -e` does not end the shell for a failure early in an && list.
    const ends =
      command.type === "AndOr"
        ? command.operators.at(-1) === "||" && exitsWithFailure(command.commands.at(-1))
        : shell.scope.options.has("errexit");
    return readNode(command, masking(shell, index < statements.length - 1 && !ends));
  };
  const output = shell.reading.nested(() => statements.map(readStatement).join(""));
  shell.reading.spend(output.length);
  return output;
}

function readPipeline({ commands, prefixes }: Pipeline, outer: Shell): string {
  const shell = masking(
    outer,
    prefixes.some(({ type }) => type === "Negation"),
  );
  const { flow } = shell.reading;
  let piped = flow.now.input;
  const stages: PipelineStage[] = [];
  const output = commands.reduce((stdin, command, index) => {
    if (commands.length === 1) return readNode(command, shell);
    const isHidden = index < commands.length - 1 && !shell.scope.options.has("pipefail");
    const input = piped;
    piped = index < commands.length - 1 ? [] : flow.now.output;
    stages.push({ start: shell.reading.effects.length, output: piped });
    return flow.within({ input, output: piped }, () =>
      readNode(command, masking({ ...subshellOf(shell), stdin, piped: shell.piped || index > 0 }, isHidden)),
    );
  }, shell.stdin);
  markPiped(stages, shell.reading);
  return output;
}

/** Lists of which at most one runs, each from the same state. */
function readBranches(
  branches: (CompoundList | PipelineNode)[],
  shell: Shell,
  exhaustive = false,
  read: (branch: CompoundList | PipelineNode, shell: Shell) => string = readNode,
): string {
  const outputs = readEach(branches, shell, exhaustive, read);
  return outputs.every((output) => output === "") ? "" : derivedFrom(outputs.join(""));
}

/** A test for a file is looked for only among this many commands at the start of a list. */
const LONGEST_GUARD = 8;

function readAndOr(node: AndOr, outer: Shell): string {
  const { commands, operators } = node;
  const { scope } = outer;
  const start = scope.cwd;
  const lastFallback = operators.findLastIndex(
    (operator, index) => operator === "||" && !exitsWithFailure(commands[index + 1]),
  );
  const readStep = (command: PipelineNode, index: number): string => {
    const isFallback = operators[index - 1] === "||";
    const shell = masking(outer, isFallback || (lastFallback !== -1 && index <= lastFallback));
    if (!isFallback) return readNode(command, shell);
    const { cwd } = scope;
    const output = readBranches([command], shell);
    // A `cd` is taken to succeed, so its fallback moves nowhere.
    if (cwd !== start) scope.cwd = cwd;
    return output;
  };
  const outputs = commands.map((command, index) => {
    if (index === 0 || index > LONGEST_GUARD) return readStep(command, index);
    const before = { ...node, commands: commands.slice(0, index), operators: operators.slice(0, index - 1) };
    return readGuarded(before, operators[index - 1] === "&&", outer, () => readStep(command, index));
  });
  return outputs.join("");
}

/** A loop's body that has a condition may act on only some of the files that an item stands for. */
function pickedBy({ pos, end }: CompoundList, item: string, { source, reading }: Shell): string {
  if (isLiteral(item)) return item;
  reading.spend(end - pos);
  return /\b(if|case)\b|&&|\|\|/.test(source.slice(pos, end)) ? someOf(reading, item) : item;
}

function readFor({ name, wordlist, body }: For | Select, shell: Shell): string {
  const items =
    shell.reading.flow.assign(name.value, () => wordlist?.flatMap((word) => expandWord(word, shell))) ??
    shell.scope.positional.slice(1);
  return readRounds(shell.reading, items, (item) => {
    shell.scope.set(name.value, [pickedBy(body, item, shell)]);
    return readNode(body, masking(shell, items.length > 1 && !shell.scope.options.has("errexit")));
  });
}

function readWhile({ clause, body }: While, shell: Shell): string {
  const first = clause.commands[0]?.command;
  const test = first?.type === "AndOr" ? first.commands[0] : first;
  const byLine = test?.type === "Command" && test.name?.value === "read" && isKnown(shell.stdin);
  shell.reading.spend(shell.stdin.length);
  const inputs = byLine
    ? shell.stdin.replace(/\n$/, "").split("\n")
    : [shell.stdin.replace(/^.(?=\n$)/s, (item) => pickedBy(body, item, shell))];
  return readRounds(shell.reading, inputs, (line) => {
    const stdin = pickedBy(body, line, shell);
    return readNode(clause, { ...shell, stdin, masked: true }) + readNode(body, masking(shell));
  });
}

function readTest(test: TestExpression, shell: Shell): void {
  shell.reading.nested(() => {
    if (test.type === "TestUnary") expandText(test.operand, shell);
    else if (test.type === "TestBinary") for (const side of [test.left, test.right]) expandText(side, shell);
    else if (test.type === "TestLogical") for (const operand of test.operands) readTest(operand, shell);
    else readTest(test.type === "TestNot" ? test.operand : test.expression, shell);
  });
}

/** A function that this shell never calls still counts as run: it is read once, with no argument known. */
function defineFunction({ name, body }: ShellFunction, shell: Shell): void {
  const definition: FunctionDefinition = { body, source: shell.source };
  shell.scope.functions.set(name.value, definition);
  shell.uncalled.push(() => {
    if (definition.called) return;
    const inner = masking({ ...subshellOf(shell), stdin: UNKNOWN });
    Object.assign(inner.scope, { positional: Array<string>(10).fill(UNKNOWN), openEnv: true });
    definition.running = true;
    readNode(body, inner);
  });
}

function readNode(node: PipelineNode | AndOr | CompoundList, shell: Shell): string {
  shell.reading.spend(STEP / 4);
  switch (node.type) {
    case "Command":
      return readForked(node, shell, (inner) => readCommand(node, inner, { readShell, readBody: readNode }));
    case "CompoundList":
      return readList(node.commands, shell);
    case "AndOr":
      return readAndOr(node, shell);
    case "Pipeline":
      return readPipeline(node, shell);
    case "Redirected":
      return withRedirects(node.redirects, shell, (inner) => readNode(node.command, inner));
    case "BraceGroup":
      return readNode(node.body, shell);
    case "Coproc":
      return inBackground(shell.reading, () =>
        shell.reading.nested(() => readNode(node.body, subshellOf(shell))),
      );
    case "Subshell":
      return shell.reading.nested(() => readNode(node.body, subshellOf(shell)));
    case "If": {
      const tests = [node, ...node.elif].map(({ clause }) => readNode(clause, masking(shell))).join("");
      const branches = [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])];
      const read = (branch: CompoundList | PipelineNode, inner: Shell): string =>
        node.elif.length > 0
          ? readNode(branch, inner)
          : readGuarded(node.clause, branch === node.then, inner, () => readNode(branch, inner));
      return tests + readBranches(branches, shell, Boolean(node.else), read);
    }
    case "Case":
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        expandText(word, shell);
      return readBranches(
        node.items.map(({ body }) => body),
        shell,
        node.items.some(({ pattern }) => pattern.some(({ text }) => text === "*")),
      );
    case "For":
    case "Select":
      return readFor(node, shell);
    case "While":
      return readWhile(node, shell);
    case "ArithmeticFor":
      for (const part of [node.initialize, node.test, node.update]) readArithmetic(part, shell);
      return readNode(node.body, shell);
    case "ArithmeticCommand":
      readArithmetic(node.expression, shell);
      return "";
    case "TestCommand":
      readTest(node.expression, shell);
      return "";
    case "Function":
      defineFunction(node, shell);
      return "";
  }
}

function readScript(script: ParsedScript, outer: Shell): string {
  const shell = script.source === undefined ? outer : { ...outer, source: script.source };
  const output = readList(script.commands, shell);
  const [error] = script.errors ?? [];
  if (error) {
    const origin = {
      reading: shell.reading,
      cwd: UNKNOWN,
      fragment: shown(shell.source.slice(error.pos, error.pos + 80)),
    };
    emitUnknown(origin, "call", `The shell text has a syntax error: ${shown(error.message)}.`);
  }
  return output;
}

/** Reads `source` as a new shell process would run it. */
export function readShell(source: string, site: Site, positional: string[]): string {
  const { reading, stdin, piped, masked } = site;

  const scope = ShellScope.startedAt(site, positional);
  const shell: Shell = {
    reading,
    scope,
    source,
    stdin,
    piped,
    masked,
    sinks: [],
    traps: [],
    uncalled: [],
    readScript,
  };
  const output = readScript(parseShell(source, reading), shell);
  for (const trap of shell.traps.splice(0)) trap();
  // Last first, so that a helper is read with the arguments that a later function gives it.
  for (let read = shell.uncalled.pop(); read; read = shell.uncalled.pop()) read();
  return output;
}
