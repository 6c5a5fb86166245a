import type {
  AndOr,
  CompoundList,
  For,
  ParsedScript,
  Pipeline,
  PipelineNode,
  Select,
  Statement,
  TestExpression,
  While,
} from "unbash";
import { emitUnknown } from "../emit.ts";
import { UNKNOWN, derivedFrom, isKnown, shown } from "../marks.ts";
import type { Site } from "../programs/invocation.ts";
import { STEP } from "../reading.ts";
import { readCommand } from "./command.ts";
import { parseShell } from "./parse.ts";
import { withRedirects } from "./redirects.ts";
import { Scope } from "./scope.ts";
import { type Shell, masking, subshellOf } from "./shell.ts";
import { expandText, expandWord, readArithmetic } from "./words.ts";

/** Every command counts as run, whatever its condition. Each function returns the node's standard output. */

function readList(statements: readonly Statement[], shell: Shell): string {
  const readStatement = ({ command, background }: Statement, index: number): string => {
    if (background) return readNode(command, masking(subshellOf(shell)));
    // `set -e` does not end the shell for a failure early in an && list.
    const ends = shell.scope.options.has("errexit") && command.type !== "AndOr";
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
  return commands.reduce((stdin, command, index) => {
    if (commands.length === 1) return readNode(command, shell);
    const isHidden = index < commands.length - 1 && !shell.scope.options.has("pipefail");
    return readNode(
      command,
      masking({ ...subshellOf(shell), stdin, piped: shell.piped || index > 0 }, isHidden),
    );
  }, shell.stdin);
}

/** Lists of which at most one runs, each from the same state. */
function readBranches(branches: (CompoundList | PipelineNode)[], shell: Shell): string {
  const shells = branches.map((branch) => ({ branch, inner: subshellOf(shell) }));
  const outputs = shells.map(({ branch, inner }) => {
    inner.scope.hidden = shell.scope.hidden;
    return readNode(branch, inner);
  });
  shell.scope.merge(shells.map(({ inner }) => inner.scope));
  return outputs.every((output) => output === "") ? "" : derivedFrom(outputs.join(""));
}

function readAndOr({ commands, operators }: AndOr, outer: Shell): string {
  const { scope } = outer;
  const start = scope.cwd;
  const lastFallback = operators.lastIndexOf("||");
  const outputs = commands.map((command, index) => {
    const shell = masking(outer, lastFallback !== -1 && index <= lastFallback + 1);
    if (operators[index - 1] !== "||") return readNode(command, shell);
    const { cwd } = scope;
    const output = readBranches([command], shell);
    // A `cd` is taken to succeed, so its fallback moves nowhere.
    if (cwd !== start) scope.cwd = cwd;
    return output;
  });
  return outputs.join("");
}

/** One round for each item while that is cheap, then one with an unknown item for all the rest. */
function readRounds(items: string[], shell: Shell, round: (item: string) => string): string {
  let output = "";
  for (const [index, item] of items.entries()) {
    if (index > 0 && !shell.reading.canAfford()) return output + round(UNKNOWN);
    output += round(item);
  }
  return output;
}

function readFor({ name, wordlist, body }: For | Select, shell: Shell): string {
  const items = wordlist?.flatMap((word) => expandWord(word, shell)) ?? shell.scope.positional.slice(1);
  return readRounds(items.length > 0 ? items : [UNKNOWN], shell, (item) => {
    shell.scope.set(name.value, [item]);
    return readNode(body, masking(shell, items.length > 1 && !shell.scope.options.has("errexit")));
  });
}

function readWhile({ clause, body }: While, shell: Shell): string {
  const first = clause.commands[0]?.command;
  const test = first?.type === "AndOr" ? first.commands[0] : first;
  const byLine = test?.type === "Command" && test.name?.value === "read" && isKnown(shell.stdin);
  shell.reading.spend(shell.stdin.length);
  return readRounds(byLine ? shell.stdin.replace(/\n$/, "").split("\n") : [shell.stdin], shell, (stdin) => {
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

function readNode(node: PipelineNode | AndOr | CompoundList, shell: Shell): string {
  shell.reading.spend(STEP / 4);
  switch (node.type) {
    case "Command":
      return readCommand(node, shell, { readShell, readBody: readNode });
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
    case "Subshell":
    case "Coproc":
      return shell.reading.nested(() => readNode(node.body, subshellOf(shell)));
    case "If": {
      const tests = [node, ...node.elif].map(({ clause }) => readNode(clause, masking(shell))).join("");
      const branches = [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])];
      return tests + readBranches(branches, shell);
    }
    case "Case":
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        expandText(word, shell);
      return readBranches(
        node.items.map(({ body }) => body),
        shell,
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
      shell.scope.functions.set(node.name.value, { body: node.body, source: shell.source });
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

  const scope = Scope.startedAt(site, positional);
  const shell: Shell = {
    reading,
    scope,
    source,
    stdin,
    piped,
    masked,
    calling: [],
    sinks: [],
    traps: [],
    readScript,
  };
  const output = readScript(parseShell(source, reading), shell);
  for (const trap of shell.traps.splice(0)) trap();
  return output;
}
