import { entryOf } from "../../base/collections.ts";
import { contentOf, emitPath, emitUnknown, isStdin, locate } from "../emit.ts";
import {
  STAMP,
  UNKNOWN,
  derivedFrom,
  foundIndex,
  isFetched,
  isFetchedProgram,
  isKnown,
  isLiteral,
} from "../marks.ts";
import type { Invocation } from "../programs/invocation.ts";
import { formatted } from "../programs/output.ts";
import { parseShell } from "./parse.ts";
import { type Shell, masking, subshellOf } from "./shell.ts";

/** A command that changes the shell that it runs in. Returns its output. */
type Builtin = (call: Invocation, shell: Shell) => string | void;

function changeFolder(to: string, call: Invocation, { scope }: Shell): void {
  scope.set("OLDPWD", [scope.cwd]);
  scope.cwd = locate(call, to);
}

const cd: Builtin = (call, shell) => {
  const [operand] = call.operands;
  const isImplied = operand === undefined || operand === "-";
  const folder = isImplied ? shell.scope.values(operand ? "OLDPWD" : "HOME")[0] : operand;
  changeFolder(folder ?? UNKNOWN, call, shell);
};

const pushd: Builtin = (call, shell) => {
  const { scope } = shell;
  const [operand] = call.operands;
  const top = scope.pushed;
  scope.pushed = { cwd: scope.cwd, below: operand === undefined ? top?.below : top };
  changeFolder(/^\+\d/.test(operand ?? "") ? UNKNOWN : (operand ?? top?.cwd ?? UNKNOWN), call, shell);
};

const popd: Builtin = (call, shell) => {
  const top = shell.scope.pushed;
  shell.scope.pushed = top?.below;
  changeFolder(top?.cwd ?? UNKNOWN, call, shell);
};

/** Array assignments among the operands were made when the words were expanded. */
const declare: Builtin = (call, { scope }) => {
  const { program } = call.run;
  for (const name of program === "export" && call.has("-f") ? call.operands : []) {
    const definition = scope.definition(name);
    if (definition) call.reading.exportedFunctions.set(name, definition);
  }
  if (call.has("-f", "-F", "-p")) return UNKNOWN;
  const exports = program === "export" ? !call.has("-n") : call.has("-x") || undefined;
  for (const operand of call.operands) {
    const [, name, append, value] = /^(\w+)(?:(\+?)=(.*))?$/s.exec(operand) ?? [];
    if (!isKnown(operand) && !name) {
      scope.openEnv = true;
      call.reading.flow.load(call.reading.flow.now.words);
    }
    if (!name) continue;
    const isLocal = program !== "export" && program !== "readonly" && !call.has("-g");
    if (isLocal && scope.hidden && !scope.hidden.has(name)) scope.hidden.set(name, scope.variables.get(name));
    const before = scope.values(name);
    // Namerefs, integers and associative arrays do not hold the text that they are given.
    if (program !== "export" && call.has("-n", "-i", "-A", "-l", "-u")) scope.set(name, [UNKNOWN], exports);
    else scope.set(name, value === undefined ? before : [(append ? (before[0] ?? "") : "") + value], exports);
  }
  return "";
};

/** Gives these variables what standard input holds, and leaves none of it for the commands that follow. */
function takeInput({ reading: { flow }, operands }: Invocation, names: string[]): void {
  const content = flow.now.input.splice(0);
  for (const name of operands) flow.bind(name, []);
  for (const name of names) flow.bind(name, content);
}

const read: Builtin = (call, { scope }) => {
  const names = call.operands.length > 0 ? call.operands : ["REPLY"];
  const [first = "", next = ""] = call.stdin.split("\n", 2);
  // Of several lines, it is not tracked how many have been read already.
  const line = call.has("-u") || next !== "" ? UNKNOWN : first;
  const plain = isKnown(line) && !call.has("-d", "-n", "-N") && !line.includes("\\");
  const isSplit = call.env.IFS !== undefined && call.env.IFS !== "";
  const fields = line.trim().split(/\s+/);
  takeInput(call, [...names.slice(call.env.IFS === "=" && names.length > 1 ? 1 : 0), ...call.values("-a")]);
  for (const name of call.values("-a"))
    scope.set(name, plain && !isSplit ? fields : [derivedFrom(call.stdin)]);
  names.forEach((name, index) => {
    call.reading.spend(line.length);
    const value = index === names.length - 1 ? fields.slice(index).join(" ") : (fields[index] ?? "");
    const follows = (plain && !isSplit) || (names.length === 1 && foundIndex(line) !== undefined);
    scope.set(name, [follows ? value : derivedFrom(call.stdin)]);
  });
};

const mapfile: Builtin = (call, { scope }) => {
  takeInput(call, [call.operands[0] ?? "MAPFILE"]);
  scope.set(call.operands[0] ?? "MAPFILE", call.stdin.replace(/\n$/, "").split("\n"));
};

const SET_LETTERS = { allexport: "a", errexit: "e", pipefail: "o" };

const set: Builtin = ({ args }, { scope }) => {
  const options = new Set(scope.options);
  let at = 0;
  for (let arg = args[0] ?? ""; /^[-+]\w+$/.test(arg); arg = args[++at] ?? "") {
    const named = arg.endsWith("o") ? args[++at] : undefined;
    for (const [option, letter] of Object.entries(SET_LETTERS)) {
      if (named !== option && (letter === "o" || !arg.includes(letter))) continue;
      if (arg.startsWith("-")) options.add(option);
      else options.delete(option);
    }
  }
  scope.options = options;
  if (at >= args.length) return;
  scope.positional = [scope.positional[0] ?? UNKNOWN, ...args.slice(args[at] === "--" ? at + 1 : at)];
};

function evaluate(source: string, call: Invocation, shell: Shell): string {
  if (isFetchedProgram(source)) call.run.codeFrom = "fetch";
  const { flow } = call.reading;
  const { words } = flow.now;
  if (!isKnown(source)) {
    shell.scope.openEnv = true;
    flow.load(words);
  }
  return flow.within({ handed: words }, () =>
    shell.readScript(parseShell(source, call.reading), { ...shell, source }),
  );
}

const source: Builtin = (call, shell) => {
  const [file = ""] = call.operands;
  const { flow } = call.reading;
  flow.load(isStdin(file) ? flow.now.input : flow.collect(() => emitPath(call, "read", file)));
  const text = isStdin(file) ? call.stdin : contentOf(call, file);
  if (isFetched(text + file.charAt(0))) call.run.codeFrom = "fetch";
  if (text.length > 1) return evaluate(text, call, shell);
  shell.scope.openEnv = true;
  return UNKNOWN;
};

const BUILTINS: Record<string, Builtin> = {
  cd,
  pushd,
  popd,
  export: declare,
  declare,
  typeset: declare,
  local: declare,
  readonly: declare,
  read,
  mapfile,
  readarray: mapfile,
  set,
  source,
  ".": source,
  eval: (call, shell) => evaluate(call.args.slice(call.args[0] === "--" ? 1 : 0).join(" "), call, shell),
  trap(call, shell) {
    const [action = "", signal] = call.operands;
    if (signal === undefined || action === "-") return;
    shell.traps.push(() => evaluate(action, call, masking(subshellOf(shell))));
  },
  unset(call, { scope }) {
    for (const name of call.operands) {
      if (call.has("-f")) {
        scope.functions.delete(name);
        call.reading.exportedFunctions.delete(name);
      } else scope.set(name, [], false);
    }
  },
  shift(call, { scope }) {
    const [name = UNKNOWN, ...rest] = scope.positional;
    const count = call.operands[0] ?? "1";
    call.reading.spend(rest.length);
    scope.positional = [name, ...(isLiteral(count) ? rest.slice(Number(count)) : [UNKNOWN])];
  },
  getopts(call, { scope }) {
    scope.set(call.operands[1] ?? "", [UNKNOWN]);
  },
  let(call, { scope }) {
    for (const arg of call.args) scope.set(/\w+/.exec(arg)?.[0] ?? "", [STAMP]);
  },
  printf(call, { scope }) {
    const [name] = call.values("-v");
    if (name === undefined) return formatted(call);
    scope.set(name, [formatted(call)]);
    return "";
  },
  alias(call) {
    if (call.operands.some((operand) => operand.includes("=")))
      emitUnknown(call, "run", "Aliases are not followed.");
  },
};

export function builtinNamed(name: string): Builtin | undefined {
  return entryOf(BUILTINS, name);
}
