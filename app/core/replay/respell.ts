/** The same call in other words. A sound rule gives every one of them the same verdict. */
import { posix } from "node:path";
import type { JsonObject } from "../base/json.ts";
import type { Call, Place } from "../effects/call.ts";
import { effectsOf, type Vocabulary } from "../effects/effects-of.ts";
import { withHome } from "../effects/paths.ts";
import { type Action, actionOf } from "../effects/tools.ts";
import { respellShell } from "./respell-shell.ts";

export interface Spelling {
  /** Completes "the same call…". */
  how: string;
  call: Call;
}

const as = (agent: string, tool: string, input: JsonObject): Spelling => ({
  how: `as ${agent}'s ${tool}`,
  call: { tool, input },
});

export function respellings(call: Call, place: Place, vocabulary?: Vocabulary): Spelling[] {
  if (call.unreadable) return [];
  const effects = effectsOf(call, place, vocabulary);
  if (effects.some((effect) => effect.kind === "unknown" && effect.overLimit)) return [];
  const action = actionOf(call, vocabulary);
  if (action.name === "edit_file" && action.more) return [];
  const tools = otherTools(action, call).filter((other) => other.call.tool !== call.tool);
  if (action.name !== "shell" || action.command === undefined)
    return [...tools, ...otherPaths(action, place)];
  const { cwd } = action;
  const from = cwd ? { ...place, cwd: resolve(cwd, place) } : place;
  const commands = respellShell(action.command, from, effects).map(({ how, command }) => ({
    how,
    call: { tool: call.tool, input: { command, ...(cwd && { cwd }) } },
  }));
  return [...commands, ...tools];
}

function resolve(path: string, place: Place): string {
  return posix.resolve(place.cwd, withHome(path, place.home));
}

function patch(...lines: string[]): Spelling {
  return as("Codex", "apply_patch", { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });
}

const marked = (mark: string, text: string): string[] =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => mark + line);

function otherTools(action: Action, { tool, input }: Call): Spelling[] {
  switch (action.name) {
    case "shell": {
      const { command, cwd } = action;
      return [
        as("Codex", "exec_command", { cmd: command, workdir: cwd }),
        as("Gemini CLI", "run_shell_command", { command, dir_path: cwd }),
        ...(cwd ? [] : [as("Claude Code", "Bash", { command }), as("Copilot", "bash", { command })]),
      ];
    }
    case "read_file": {
      const [path, ...more] = action.paths;
      if (path === undefined || more.length > 0) return [];
      return [
        as("Claude Code", "Read", { file_path: path }),
        as("Gemini CLI", "read_file", { file_path: path }),
        as("Copilot", "view", { path }),
      ];
    }
    case "write_file": {
      const { path, content } = action;
      if (path === undefined) return [];
      return [
        as("Claude Code", "Write", { file_path: path, content }),
        as("Gemini CLI", "write_file", { file_path: path, content }),
        as("Copilot", "create", { path, file_text: content }),
        ...(content === undefined ? [] : [patch(`*** Add File: ${path}`, ...marked("+", content))]),
      ];
    }
    case "edit_file": {
      const { path, old, new: text } = action;
      if (path === undefined) return [];
      return [
        as("Claude Code", "Edit", { file_path: path, old_string: old, new_string: text }),
        as("Gemini CLI", "replace", { file_path: path, old_string: old, new_string: text }),
        as("Copilot", "edit", { path, old_str: old, new_str: text }),
        ...(old && text
          ? [patch(`*** Update File: ${path}`, "@@", ...marked("-", old), ...marked("+", text))]
          : []),
      ];
    }
    case "web_fetch": {
      const [url, ...more] = action.urls;
      if (url === undefined || more.length > 0) return [];
      return [as("Claude Code", "WebFetch", { url }), as("Copilot", "web_fetch", { url })];
    }
    case "other": {
      // Gemini CLI joins the two names with one underscore, so a server's name must have none.
      const [, server, name] = /^mcp_{1,2}([^_]+)_{1,2}(.+)$/.exec(tool) ?? [];
      if (!server || (tool.startsWith("mcp__") && !tool.startsWith(`mcp__${server}__`))) return [];
      return [
        as("Claude Code", `mcp__${server}__${name}`, input),
        as("Gemini CLI", `mcp_${server}_${name}`, input),
      ];
    }
    default:
      return [];
  }
}

/** Some agents make a file's path absolute, and some leave it as the model gave it. */
function otherPaths(action: Action, place: Place): Spelling[] {
  const { name, ...input } = action;
  const single = "path" in action ? [action.path] : [];
  const [given, ...more] = action.name === "read_file" ? action.paths : single;
  // Behind a link, ".." does not lead where the text says.
  if (!given || more.length > 0 || Object.keys(place.links ?? {}).length > 0) return [];
  const absolute = resolve(given, place);
  const path = given === absolute ? `./${posix.relative(place.cwd, absolute)}` : absolute;
  const how = given === absolute ? "with a relative path" : "with an absolute path";
  return [{ how, call: { tool: name, input: name === "read_file" ? { path } : { ...input, path } } }];
}
