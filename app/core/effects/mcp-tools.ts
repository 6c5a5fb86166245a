/** The tools of MCP servers that work on this machine's files or run its commands, known by their names. */
import { type JsonObject, asArray, asObject, asString } from "../base/json.ts";
import { shellQuote } from "../base/words.ts";
import type { Call } from "./call.ts";

/** Each neutral tool, and what such servers call it. */
const NAMES = {
  read_file: /^(read_(text_|media_|multiple_)?files?|get_file_text_by_path|view_file)$/,
  write_file: /^(write_file|create_(text_file|new_file(_with_text)?|directory)|replace_file_text_by_path)$/,
  edit_file:
    /^(edit_(file|block)|replace_(text_in_file|regex|content|lines|symbol_body)|insert_(at_line|(after|before)_symbol)|delete_lines)$/,
  delete_file: /^(delete|remove)_(file|directory)$/,
  search: /^search_for_pattern$/,
  shell:
    /^((execute|run)_(shell_|terminal_)?command|(run|execute)_(shell|bash)|shell_exec(ute)?|start_process|shell|bash)$/,
};

const PATHS = ["path", "paths", "file_path", "filePath", "relative_path", "pathInProject"];
/** Arguments that place a file or a command somewhere else than this machine. */
const ELSEWHERE = [
  "owner",
  "repo",
  "project_id",
  "bucket",
  "host",
  "hostname",
  "sandbox_id",
  "container_id",
  "pod",
];

const first = (input: JsonObject, ...keys: string[]): unknown =>
  keys.map((key) => input[key]).find((value) => value !== undefined);
const shell = (command: unknown): Call => ({ tool: "shell", input: { command } });

/** A tool that takes a `language` and `code`, and perhaps a file that the code is to work on. */
function programCalls({ language, code, path }: JsonObject): Call[] {
  const [name, text] = [asString(language) ?? "", asString(code)];
  if (text === undefined) return [];
  const file: Call[] = typeof path === "string" ? [{ tool: "read_file", input: { path } }] : [];
  if (/^(shell|bash|sh|zsh)$/.test(name)) return [...file, shell(text)];
  const program = /^(javascript|typescript|js)$/.test(name) ? "node" : /^(python|ruby|perl)$/.exec(name)?.[0];
  return program ? [...file, shell(`${program} - <<< ${shellQuote(text)}`)] : file;
}

/** Tools that hand their arguments to one program. They differ in whether its name comes first. */
const PROGRAM_TOOL =
  /^(?:(?:call|run|execute)_(aws|az|gcloud|bq|kubectl|helm|argocd|istioctl|cilium)(?:_command)?|(kubectl)_generic)$/;

function commandLine(program: string, input: JsonObject): string {
  const { cli_command: line = input.command, subCommand, resourceType, name, flags, args } = input;
  const options = Object.entries(asObject(flags) ?? {}).map(([flag, value]) => `--${flag}=${String(value)}`);
  const words = [subCommand, resourceType, name, ...asArray(args), ...options].flatMap(
    (word) => asString(word) ?? [],
  );
  const text = [asString(line) ?? asString(args) ?? "", ...words.map(shellQuote)].join(" ").trim();
  return text.startsWith(`${program} `) ? text : `${program} ${text}`;
}

/** Lists the calls of neutral tools that a call to an MCP server amounts to. `tool` is `server/tool`. */
export function callsBehind(tool: string, input: JsonObject): Call[] {
  const name = tool.slice(tool.lastIndexOf("/") + 1);
  const [, called, program = called] = PROGRAM_TOOL.exec(name) ?? [];
  if (program) return [shell(commandLine(program, input))];
  if (ELSEWHERE.some((key) => input[key] !== undefined)) return [];
  if (/(^|_)execute(_file)?$/.test(name)) {
    const commands = asArray(input.commands).map((each) => asObject(each)?.command ?? each);
    return [...programCalls(input), ...commands.map(shell)];
  }
  if (/^(move|copy)_file$/.test(name)) {
    const ends = [input.source, input.destination].map((end) => shellQuote(asString(end) ?? ""));
    return [shell(`${name === "move_file" ? "mv" : "cp"} -- ${ends.join(" ")}`)];
  }
  const [neutral] = Object.entries(NAMES).find(([, names]) => names.test(name)) ?? [];
  const path = first(input, ...PATHS);
  if (neutral === "shell") return input.command === undefined ? [] : [{ tool: neutral, input }];
  if (neutral === undefined || path === undefined) return [];
  const content = first(input, "content", "text");
  const pattern = input.substring_pattern;
  const added = first(input, "newText", "new_string", "repl", "body", "content");
  return [{ tool: neutral, input: { ...input, path, content, pattern, new: added } }];
}
