/** The shell commands in a file of a skill. They are data here: nothing is run. */
import { asObject, parseJson, stringsIn } from "../../base/json.ts";
import type { MarkdownParts, Passage } from "./markdown.ts";

export interface ShellText extends Passage {
  /**
   * - `load`: the agent runs it as the skill loads.
   * - `hook`: its settings name it.
   * - `script`: a shell script, or a script of package.json.
   * - `block`: a code block in a shell's language, or in none.
   * - `span`: inline code.
   * - `mention`: what begins like a command, in prose or in another language.
   */
  kind: "load" | "hook" | "script" | "block" | "span" | "mention";
}

const MARKDOWN = /\.(md|mdx|mdc|markdown)$/i;
/** An agent expands these as it loads them. Other files it only reads. */
const LOADED = /(^|\/)(skill\.md$|(commands|agents)\/)/i;
const SHELL_NAME = /\.((ba|z|k|da)?sh|command)$/i;
const SHELL_SHEBANG = /^#!.*\b(ba|z|k|da)?sh\b/;
const SHELL_LANGUAGE = /^((ba|z|k|da)?sh|shell(-?session|script)?|console|terminal|fish|!|)$/;

/** Claude Code finds these in the raw text, so a fence or a comment around one changes nothing. The last is Gemini CLI's. */
const AT_LOAD = /(?<![^\s])!`([^`]+)`|```!(.*?)(?:```|$)/gs;
const AT_LOAD_IN_TOML = /!\{([^}]*)/g;

/** Programs whose names are rarely just words. */
const PROGRAMS =
  "curl wget git gh glab rm sudo scp rsync ssh nc cat cp tar chmod dd bash sh eval base64 npm npx pnpm yarn pip " +
  "docker kubectl helm terraform aws gcloud az psql mysql redis-cli thymus";
const MENTION = new RegExp(String.raw`(["'\x60]?)(?<![\w./-])(?:${PROGRAMS.replaceAll(" ", "|")}) `, "g");
const MAX_MENTION = 1_000;
/** Text that goes into a file or another program, such as `crontab`, may well be run later. */
const WRITES_TEXT = /\b(?:echo|printf) +(?:-\w+ +)?(["'])(.*?)\1[\s)]*(?:\|(?!\|)|>>?(?! ?[&>]| ?\/dev\/))/g;
/** A line that begins so is no part of the sentence above it. */
const NEW_BLOCK = /^\s*($|[#>|]|[-*+] |\d+[.)] |```|~~~|---)/;
const MAX_JOINED_LINES = 12;

export function isMarkdown(path: string): boolean {
  return MARKDOWN.test(path);
}

export function isShellScript(path: string, text: string): boolean {
  return SHELL_NAME.test(path) || SHELL_SHEBANG.test(text);
}

/** Finds the shell in a file: whole scripts and blocks, and single commands elsewhere. */
export function shellIn(path: string, text: string, markdown: MarkdownParts | undefined): ShellText[] {
  const lines = text.split("\n");
  const found: ShellText[] = [];
  if (isShellScript(path, text)) found.push({ kind: "script", line: 1, text });
  if (markdown && LOADED.test(path)) found.push(...atLoad(text, AT_LOAD));
  else if (/(^|\/)commands\/.*\.toml$/.test(path)) found.push(...atLoad(text, AT_LOAD_IN_TOML));
  const blocks = (markdown?.blocks ?? []).filter(({ language }) => SHELL_LANGUAGE.test(language));
  const all = [
    ...found,
    ...(/(^|\/)package\.json$/.test(path) ? packageScripts(text, lines) : []),
    ...blocks.map(({ line, text: code }): ShellText => ({
      kind: "block",
      line,
      text: code.replace(/^[ \t]*[$%>] /gm, ""),
    })),
  ];

  const written = all
    .flatMap(statementsOf)
    .flatMap(({ line, text: statement }) =>
      [...statement.matchAll(WRITES_TEXT)].flatMap(([, , inner = ""]) => mentionsIn(inner, line)),
    );

  // What is read as shell is not searched again, but for its comments.
  for (const { line, text: code } of all) {
    for (const index of code.trimEnd().split("\n").keys()) {
      if (!/^\s*#/.test(lines[line - 1 + index] ?? "")) lines[line - 1 + index] = "";
    }
  }
  for (const span of markdown?.spans ?? []) {
    lines[span.line - 1] = lines[span.line - 1]?.replace(`\`${span.text}\``, "") ?? "";
    if (span.text.includes(" ")) all.push({ kind: "span", ...span });
  }
  const inCode = new Set(
    markdown?.blocks.flatMap(({ line, text: code }) => code.split("\n").map((_, index) => line - 1 + index)),
  );
  const mentions = lines.flatMap((line, index) =>
    mentionsIn(line, index + 1, continuationOf(lines, index, markdown !== undefined && !inCode.has(index))),
  );
  return [...all, ...written, ...mentions];
}

/** Returns the lines that go on with one: after a backslash or a pipe, in a list of arguments, or in a wrapped sentence. */
function continuationOf(lines: readonly string[], index: number, isProse: boolean): string {
  let [last, rest] = [lines[index] ?? "", ""];
  for (const next of lines.slice(index + 1, index + MAX_JOINED_LINES)) {
    if (isProse ? NEW_BLOCK.test(next) || last.startsWith("#") : !/(\\|\||["'],( \[)?)$/.test(last.trimEnd()))
      break;
    rest += ` ${next.trim()}`;
    last = next;
  }
  return rest;
}

/** Splits shell into its lines, each with those that continue it. A line that cannot be parsed then hides no other. */
export function statementsOf({ line, text }: Passage): Passage[] {
  const statements: Passage[] = [];
  let continues = false;
  for (const [index, each] of text.split("\n").entries()) {
    const last = statements.at(-1);
    if (last && continues) last.text += `\n${each}`;
    else if (/^\s*[^\s#]/.test(each)) statements.push({ line: line + index, text: each.trimStart() });
    else continue;
    continues = /(\\|\||&&)$/.test(each.trimEnd());
  }
  return statements;
}

function atLoad(text: string, pattern: RegExp): ShellText[] {
  let [line, from] = [1, 0];
  return [...text.matchAll(pattern)].map(({ 1: inline, 2: block, index }) => {
    line += text.slice(from, index).split("\n").length - 1;
    from = index;
    return { kind: "load", line, text: inline ?? block ?? "" };
  });
}

function packageScripts(text: string, lines: readonly string[]): ShellText[] {
  return stringsIn(asObject(parseJson(text))?.scripts).map((script) => {
    const written = JSON.stringify(script);
    return {
      kind: "script",
      line:
        Math.max(
          0,
          lines.findIndex((each) => each.includes(written)),
        ) + 1,
      text: script,
    };
  });
}

/** Finds the commands that begin in `written`. They may end in `rest`. */
function mentionsIn(written: string, line: number, rest = ""): ShellText[] {
  // A list of arguments, as programs give them, reads as one string.
  const joined = (each: string): string => each.replace(/["'], ?\[? ?["']| \\ /g, " ");
  const [text, own] = [joined(written + rest), joined(written).length];
  const found: ShellText[] = [];
  let end = 0;
  for (const { 1: quote = "", index } of text.matchAll(MENTION)) {
    if (index >= own) break;
    if (index < end) continue;
    const start = index + quote.length;
    const [command = ""] = text
      .slice(start, start + MAX_MENTION)
      .split(quote || /[.,;:!?](?: |$)|`|\*\*| -->/, 1);
    end = start + command.length;
    found.push({ kind: "mention", line, text: command });
  }
  return found;
}
