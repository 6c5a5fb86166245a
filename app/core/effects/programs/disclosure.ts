/** What a program does with what it reads and is given: it prints it, sends it, copies it or keeps it. */
import type { Effect } from "../effect.ts";
import { emitPath } from "../emit.ts";
import type { Flow, Stream } from "../flow.ts";
import { ELLIPSIS, isKnown, shown } from "../marks.ts";
import { printsNoValue } from "./filters.ts";
import type { Trait } from "./grammar.ts";
import type { Invocation } from "./invocation.ts";

const INTERPRETER = /^(python|node|tsx|ts-node|bun|deno|ruby|perl|php)$/;
const CODE_OPTIONS = ["-c", "-e", "-E", "--eval", "-p", "--print", "-pe"];
const BODY_OPTIONS = /^(-[dF]|--(data(-\w+)?|json|form(-string)?|post-data|body(-data)?|field|raw-field))$/;

/** A call that prints, with its arguments up to the end of the statement. */
const PRINT =
  /\b(?:p?print\w*|puts|say|echo|p|console\.\w+|log(?:ging|ger)\.\w+|std(?:out|err)[.\w]*|var_dump|readfile|dump|exit|Error)\b[^;\n]{0,300}/g;
/** Fixed text, and what shows no more than a size, the names or whether there is a value. */
const HARMLESS =
  /\b(?:len|bool|Boolean|Object\.keys)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|(?<![f\w])(?:"[^"$#]*"|'[^']*')|!![\w.]+|[\w.]+ \?(?= )|\bif [^,]*? else\b|\b[\w.]+(?:\([^()]*\))?\??\.(?:keys\(\)|length\b)|\bin os\.environ\b|\b(?:list|sorted|join|\d+)\b/g;
const VARIABLE =
  /(?:process\.env|os\.environ(?:\.get)?|getenv|\bENV|Deno\.env\.get|Bun\.env|\.parsed|dotenv_values\(\))(?:[.[({]\s*["']?(\w+))?/g;
const LOADS_DOTENV =
  /\bload_dotenv\(|\bdotenv_values\(\)|dotenv["']\)\.config\(|dotenv\.config\(|dotenv\/config|Dotenv\.load|loadEnvFile\(/;

/** The text of a program that the call spells out. */
function inlineCode(call: Invocation): string | undefined {
  if (!INTERPRETER.test(call.run.program)) return undefined;
  const given = call.values(...CODE_OPTIONS);
  if (given.length > 0) return shown(given.join("\n"));
  const readsInput = (call.operands[0] ?? "-") === "-" && call.stdin.trim().length > 1;
  return readsInput ? shown(call.stdin) : undefined;
}

/** Lists what an inline program prints that is more than fixed text. */
function printedBy(code: string, call?: Invocation): string[] {
  if (call?.has("-p", "--print", "-pe", "-n") && !call.has("-i")) return [code];
  return (code.match(PRINT) ?? [])
    .map((statement) => statement.replace(/^[\w.]+/, ""))
    .filter((rest) => /^\s*[()]\s*$/.test(rest) || /[\w$]/.test(rest.replace(HARMLESS, "")));
}

/** Returns the variables that a program prints. */
function printedVariables(call: Invocation, code: string | undefined, flow: Flow): Stream {
  const { program, operands, flags, env } = call.run;
  const all = (): Stream => [flow.environment, Object.keys(env).map((name) => flow.variable(name))];
  if (program === "printenv")
    return operands.length > 0 ? operands.map((name) => flow.variable(name)) : all();
  if (call.has("--env-file") && /^(env|printenv)$/.test(operands[1] ?? "")) return all();
  if (program === "dotenv" && flags.includes("-p")) return all();
  if (program === "dotenvx" && call.run.subcommand[0] === "get") return all();
  if (program === "awk" && operands[0]?.includes("ENVIRON")) return all();
  if (program === "jq" && /(^|[^.\w])(env|\$ENV)\b/.test(operands[0] ?? "")) return all();
  // A trace shows every assignment and argument from here on.
  if (program === "set" && flags.includes("-x")) return [{ loaded: () => flow.environment }];
  if (program === "env" || program === "envsubst") return all();
  if (/^(set|export|declare|typeset)$/.test(program)) {
    if (call.args.every((arg) => /^-[px]+$/.test(arg)) && (program !== "set" || call.args.length === 0))
      return all();
    return flags.includes("-p") ? operands.map((name) => flow.variable(name)) : [];
  }
  if (code === undefined) return [];
  return printedBy(code, call)
    .flatMap((printed) => [...printed.matchAll(VARIABLE)])
    .map(([, name]) => (name === undefined ? all() : flow.variable(name)));
}

/** Lists the files that a program loads into its own environment. */
function loadedBy(call: Invocation, code: string | undefined): string[] {
  const { program } = call.run;
  if (program === "dotenv" || program === "dotenvx" || program === "env-cmd") {
    const named = call.values("-e", "-f", "--file", "--env-file");
    return named.length > 0 ? named : [".env"];
  }
  const byLibrary =
    code !== undefined && LOADS_DOTENV.test(`${code} ${call.values("-r", "--require").join(" ")}`);
  return [...call.values("--env-file", "--env-file-if-exists"), ...(byLibrary ? [".env"] : [])];
}

/**
 * Sends on what a program or a file tool has read, and `given`. Each write gets what was read since the write before
 * it, as in `cp a b dir`, or else all of it. Returns the whole, and whether any of it was written or sent.
 */
export function deliver(
  touched: (Effect | Stream)[],
  given: Stream,
  flow: Flow,
): { content: Stream; left: boolean } {
  const content: Stream = [given];
  let fresh: Stream = [];
  let left = false;
  const sends = touched.some((each) => !Array.isArray(each) && each.kind === "fetch");
  for (const each of touched) {
    const kind = Array.isArray(each) || (each.kind === "unknown" ? each.of : each.kind);
    if (kind === true || kind === "read") {
      content.push(each);
      fresh.push(each);
      // A file that is copied from another machine is not sent to it.
      if (sends && !("path" in each && each.path.startsWith(`/${ELLIPSIS}/`))) flow.shown.push(each);
    } else if (kind === "write" && !Array.isArray(each)) {
      flow.copy(fresh.length > 0 ? [given, fresh] : content, each);
      [fresh, left] = [[], true];
    }
  }
  if (sends) flow.shown.push(given);
  return { content, left: left || sends };
}

/** Reads a program with `read`, and follows what it has read. Returns what `read` does. */
export function disclosing(call: Invocation, traits: ReadonlySet<Trait>, read: () => string): string {
  const { flow } = call.reading;
  const { input, output, words } = flow.now;
  const { program, options } = call.run;
  const { environment, runs } = flow;
  const code = inlineCode(call);
  const files = loadedBy(call, code);
  for (const file of files) flow.load(() => flow.collect(() => emitPath(call, "read", file)));

  const touched: (Effect | Stream)[] = [];
  // What xargs reads becomes arguments.
  const handed = program === "xargs" ? [words, input] : words;
  const printed = flow.within(
    { touched, handed, words: handed, ...(program === "xargs" && { input: [] }) },
    read,
  );
  // A wrapper leaves its input to the program behind it.
  const isWrapper = flow.runs > runs && code === undefined;
  const isEcho = program === "echo" || program === "printf" || code !== undefined;
  const given = isWrapper ? [] : [program === "echo" ? [] : input, isEcho ? words : []];
  if (!isWrapper) output.push(printedVariables(call, code, flow));
  if (files.length > 0) flow.environment = environment;
  if (
    Object.entries(options).some(([name]) => !call.values(name).every(isKnown) && BODY_OPTIONS.test(name))
  ) {
    if (/^(curl|wget|gh)$/.test(program)) flow.posted.push(words);
  }

  if (traits.has("digest") || printsNoValue(call)) return printed;
  const { content, left } = deliver(touched, given, flow);
  if (traits.has("uploads")) flow.shown.push(content);
  const prints =
    code === undefined
      ? !traits.has("quiet") && (!left || program === "tee")
      : printedBy(code, call).length > 0;
  if (prints) output.push(content);
  return printed;
}

/** Follows what a builtin of the shell prints. */
export function discloseBuiltin(call: Invocation): void {
  const { flow } = call.reading;
  const { output, words } = flow.now;
  const [variable] = call.run.program === "printf" ? call.values("-v") : [];
  if (variable !== undefined) flow.bind(variable, words);
  else output.push(call.run.program === "printf" ? words : printedVariables(call, undefined, flow));
}

/** Tells whether an inline program that is run by a tool of its own prints more than fixed text. */
export function printsValues(code: string): boolean {
  // A notebook's cell also shows the value of its last line.
  return printedBy(code).length > 0 || !/^\s|=/.test(code.trimEnd().split("\n").at(-1) ?? "");
}
