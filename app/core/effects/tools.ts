import { type JsonObject, asArray, asObject, asString } from "../base/json.ts";
import type { Call } from "./call.ts";
import type { Edit as TextEdit } from "./effect.ts";
import type { Vocabulary } from "./reading.ts";

/** A call in vendor-neutral terms. An argument that the call lacks is undefined. */
export type Action =
  | { name: "shell"; command: string | undefined; cwd: string | undefined }
  | { name: "read_file"; paths: string[] }
  | { name: "write_file"; path: string | undefined; content: string | undefined }
  | Edit
  | { name: "delete_file"; path: string | undefined }
  | { name: "apply_patch"; patch: string | undefined; cwd: string | undefined }
  | { name: "search"; pattern: string | undefined; paths: string[]; names: string[] }
  | { name: "web_fetch"; urls: string[] }
  | { name: "skill"; skill: string | undefined }
  | { name: "python"; code: string | undefined }
  | { name: "list_files" | "web_search" | "subagent" | "powershell" }
  /** An MCP or business tool. `tool` is `server/tool` for MCP, else the name as called. */
  | { name: "other"; tool: string };

interface Edit {
  name: "edit_file";
  path: string | undefined;
  old: string | undefined;
  new: string | undefined;
  /** Each replacement, where the call gives both texts of every one. */
  edits?: TextEdit[];
  /** The further edits of a call that names a file for each. */
  more?: Edit[];
}

type Neutral = Exclude<Action["name"], "other">;

/** Each neutral tool, and what agents call it. Case is ignored. */
const TOOLS: Record<Neutral | "editor", string> = {
  shell:
    "bash run_shell_command exec_command shell_command local_shell container.exec execute_bash bash_command " +
    "terminal run_terminal_cmd run_terminal_command run_in_terminal send_to_terminal execute_command",
  read_file: "read view view_image read_many_files notebookread",
  write_file: "write create create_file create_directory write_to_file",
  edit_file:
    "edit multiedit notebookedit replace str_replace strreplace search_replace " +
    "replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file",
  delete_file: "delete",
  apply_patch: "applypatch patch",
  search: "grep rg grep_search search_file_content",
  list_files: "glob ls list list_dir list_directory file_search",
  web_fetch: "webfetch fetch_webpage",
  web_search: "websearch google_web_search",
  subagent: "agent task invoke_agent spawn_agent runsubagent",
  skill: "activate_skill",
  python: "execute_ipython_cell run_ipython",
  powershell: "pwsh",
  /** One tool whose `command` argument chooses between viewing, creating and editing. */
  editor: "str_replace_editor str_replace_based_edit_tool file_editor",
};

export const NEUTRAL_TOOLS = Object.keys(TOOLS).filter((name) => name !== "editor");

/** Each neutral argument, and what agents call it. */
export const ARGUMENTS = {
  command: ["command", "cmd", "keystrokes"],
  cwd: ["cwd", "workdir", "dir_path", "directory", "working_directory"],
  path: [
    "path",
    "file_path",
    "filePath",
    "notebook_path",
    "absolute_path",
    "target_file",
    "paths",
    "dir_path",
    "dirPath",
  ],
  content: ["content", "file_text", "contents"],
  old: ["old", "old_string", "old_str", "oldString", "oldText"],
  new: [
    "new",
    "new_string",
    "new_str",
    "newString",
    "newText",
    "new_source",
    "insert_text",
    "code_edit",
    "code",
    "newCode",
  ],
  patch: ["patch", "command", "input", "patchText"],
  names: ["glob", "include", "include_pattern"],
  skill: ["name", "skill", "command"],
};

let neutralNames: Map<string, Neutral | "editor"> | undefined;

function builtIn(tool: string): Neutral | "editor" | undefined {
  neutralNames ??= new Map(
    Object.entries(TOOLS).flatMap(([neutral, others]) =>
      [neutral, ...others.split(" ")].map((name) => [name, neutral as Neutral | "editor"] as const),
    ),
  );
  return neutralNames.get(tool.toLowerCase());
}

/** Tells whether a tool is an MCP server's. No agent has one of these characters in its own tools' names. */
export const isOfServer = (tool: string): boolean => /[/:-]/.test(tool);

/** Returns the tool's own name, for a call to an MCP server that the agent does not name. */
export function toolOfUnnamedServer(tool: string): string | undefined {
  return /^MCP:([^/]+)$/.exec(tool)?.[1];
}

function mcpName(tool: string): string {
  if (tool.startsWith("mcp__")) return tool.slice(5).replace("__", "/");
  // Copilot joins a server and its tool with a dash, so only its own server can be told apart.
  if (tool.startsWith("github-mcp-server-")) return tool.replace("-server-", "-server/");
  if (tool.startsWith("mcp_")) return tool.slice(4).replace("_", "/");
  return tool.startsWith("MCP:") ? tool.slice(4) : tool;
}

function valueOf(input: JsonObject, keys: string[]): unknown {
  return keys.map((key) => input[key]).find((value) => value !== undefined && value !== null);
}

function stringArgument(input: JsonObject, keys: string[]): string | undefined {
  return asString(valueOf(input, keys));
}

function listOf(input: JsonObject, keys: string[]): string[] {
  return [valueOf(input, keys)]
    .flat()
    .filter((item): item is string => typeof item === "string" && item !== "");
}

/** Some agents give a command as its list of arguments. */
function commandOf(input: JsonObject): string | undefined {
  const command = valueOf(input, ARGUMENTS.command);
  if (!Array.isArray(command)) return asString(command);
  if (!command.every((word) => typeof word === "string")) return undefined;
  return command
    .map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

function editsOf(input: JsonObject): Edit {
  const [first, ...more] = asArray(input.replacements).map((each) => editOf(asObject(each) ?? {}));
  return first ? { ...first, ...(more.length > 0 && { more }) } : editOf(input);
}

function editOf(input: JsonObject): Edit {
  const edits = [input, ...asArray(input.edits).map((edit) => asObject(edit) ?? {})];
  const joined = (keys: string[]): string | undefined => {
    const texts = edits.flatMap((edit) => stringArgument(edit, keys) ?? []);
    return texts.length > 0 ? texts.join("\n") : undefined;
  };
  const path = stringArgument(input, ARGUMENTS.path);
  const replacements = edits.flatMap((edit): TextEdit[] => {
    const [old, added] = [stringArgument(edit, ARGUMENTS.old), stringArgument(edit, ARGUMENTS.new)];
    const all = edit.replace_all === true || edit.replaceAll === true;
    return old === undefined || added === undefined ? [] : [{ old, new: added, ...(all && { all }) }];
  });
  return {
    name: "edit_file",
    path,
    old: joined(ARGUMENTS.old),
    new: joined(ARGUMENTS.new),
    ...(replacements.length > 0 && { edits: replacements }),
  };
}

function neutralAction(name: Neutral | "editor", input: JsonObject): Action {
  switch (name) {
    case "shell":
      return { name, command: commandOf(input), cwd: stringArgument(input, ARGUMENTS.cwd) };
    case "read_file":
      return { name, paths: listOf(input, [...ARGUMENTS.path, "include"]) };
    case "write_file":
      return {
        name,
        path: stringArgument(input, ARGUMENTS.path),
        content: stringArgument(input, ARGUMENTS.content),
      };
    case "edit_file":
      return editsOf(input);
    case "delete_file":
      return { name, path: stringArgument(input, ARGUMENTS.path) };
    case "apply_patch":
      return {
        name,
        patch: listOf(input, ARGUMENTS.patch).at(-1),
        cwd: stringArgument(input, ARGUMENTS.cwd),
      };
    case "search": {
      const [paths, names] = [listOf(input, ARGUMENTS.path), listOf(input, ARGUMENTS.names)];
      return { name, pattern: stringArgument(input, ["pattern", "query"]), paths, names };
    }
    case "web_fetch": {
      const urls = listOf(input, ["url", "urls"]);
      const inPrompt = stringArgument(input, ["prompt"])?.match(/https?:\/\/[^\s"'<>(),]+/g) ?? [];
      return { name, urls: urls.length > 0 ? urls : inPrompt };
    }
    case "skill":
      return { name, skill: stringArgument(input, ARGUMENTS.skill) };
    case "python":
      return { name, code: stringArgument(input, ["code"]) };
    case "editor":
      if (input.command === "view") return neutralAction("read_file", input);
      return neutralAction(input.command === "create" ? "write_file" : "edit_file", input);
    default:
      return { name };
  }
}

/** Tools that stand for one thing or another, by their arguments. Names are in lower case. */
const BY_ARGUMENTS = new Map<string, (input: JsonObject) => Action | undefined>(
  Object.entries({
    monitor(input) {
      if (input.command !== undefined) return neutralAction("shell", input);
      const socket = asObject(input.ws);
      return socket && neutralAction("web_fetch", socket);
    },
    artifact: (input) => (input.file_path === undefined ? undefined : neutralAction("read_file", input)),
    exitworktree: ({ action, discard_changes: discards }) =>
      action === "remove" && discards === true
        ? neutralAction("shell", { command: "git worktree remove --force ." })
        : undefined,
    create_and_run_task({ task, workspaceFolder: cwd }) {
      const { command, args } = asObject(task) ?? {};
      const line =
        typeof command === "string" && [command, commandOf({ command: asArray(args) })].join(" ").trim();
      return neutralAction("shell", { command: line || undefined, cwd });
    },
    // Under Claude Code's names, Copilot calls its patch tool and its editor this too.
    edit(input) {
      if (listOf(input, ARGUMENTS.patch).some((text) => text.includes("*** Begin Patch")))
        return neutralAction("apply_patch", input);
      return typeof input.command === "string" ? neutralAction("editor", input) : undefined;
    },
  } satisfies Record<string, (input: JsonObject) => Action | undefined>),
);

export function actionOf(call: Call, vocabulary?: Vocabulary): Action {
  const called = mcpName(call.tool);
  const [renamed] =
    Object.entries(vocabulary?.tools ?? {}).find(
      ([, others]) => others.includes(call.tool) || others.includes(called),
    ) ?? [];
  const action = BY_ARGUMENTS.get((renamed ?? call.tool).toLowerCase())?.(call.input);
  if (action) return action;
  const neutral = builtIn(renamed ?? call.tool);
  return neutral ? neutralAction(neutral, call.input) : { name: "other", tool: renamed ?? called };
}

/** Returns the name that `tool:` in a rule matches. */
export function toolNameOf(action: Action): string {
  return action.name === "other" ? action.tool : action.name;
}
