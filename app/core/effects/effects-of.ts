import { LIMITS } from "../base/limits.ts";
import type { Call, Place } from "./call.ts";
import type { Effect, ToolEffect } from "./effect.ts";
import { type Origin, emitFetch, emitPath, emitUnknown, locate } from "./emit.ts";
import { readInline } from "./inline/read-inline.ts";
import { isDetached, markDetached } from "./jobs.ts";
import { findsHarmlessKeys } from "./key-names.ts";
import { UNKNOWN, withoutMarks } from "./marks.ts";
import { callsBehind } from "./mcp-tools.ts";
import { readPatch } from "./patch.ts";
import { withHome } from "./paths.ts";
import { deliver, printsValues } from "./programs/disclosure.ts";
import { markPipedDiscards } from "./piped-discards.ts";
import type { Site } from "./programs/invocation.ts";
import { launcherAt } from "./programs/run.ts";
import { OverLimit, ReadState, type Vocabulary } from "./reading.ts";
import { readShell } from "./shell/walk.ts";
import { type Action, actionOf, toolNameOf } from "./tools.ts";

export type { Vocabulary };

/** File tools have no shell, but agents expand a leading `~` for them. */
function toolPath(origin: Origin, path: string): string {
  return withHome(withoutMarks(path), origin.reading.place.home);
}

function within(origin: Origin, cwd: string | undefined): Origin {
  return cwd ? { ...origin, cwd: locate(origin, toolPath(origin, cwd)) } : origin;
}

function program(source: string): string {
  if (source.length > LIMITS.commandLength) {
    throw new OverLimit(`it is longer than ${LIMITS.commandLength} characters`);
  }
  return withoutMarks(source);
}

function siteAt({ reading, cwd, fragment }: Origin): Site {
  return {
    reading,
    cwd,
    fragment,
    env: {},
    stdin: UNKNOWN,
    piped: false,
    masked: false,
    openEnv: !reading.place.envComplete,
    readShell,
  };
}

function readFileAction(action: Extract<Action, { path: unknown }>, origin: Origin): void {
  const kind = action.name === "delete_file" ? "delete" : "write";
  if (!action.path) return emitUnknown(origin, kind, "The call names no path.");
  const path = toolPath(origin, action.path);
  const at = { ...origin, fragment: `${origin.fragment} ${action.path}` };
  if (action.name === "delete_file") return emitPath(at, kind, path, { recursive: true });

  const isEdit = action.name === "edit_file";
  const text = isEdit ? action.new : action.content;
  if (isEdit) emitPath(at, "read", path);
  emitPath(
    at,
    kind,
    path,
    text === undefined
      ? {}
      : { text: withoutMarks(text), append: isEdit, edits: isEdit ? action.edits : undefined },
  );
}

function readAction(action: Action, origin: Origin): void {
  const naming = (subject: string): Origin => ({ ...origin, fragment: `${origin.fragment} ${subject}` });
  switch (action.name) {
    case "shell":
      if (action.command === undefined) emitUnknown(origin, "call", "The call has no command.");
      else readShell(program(action.command), siteAt(within(origin, action.cwd)), []);
      return;
    case "python":
      if (action.code === undefined) emitUnknown(origin, "call", "The call has no code.");
      else readInline("python", program(action.code), launcherAt(siteAt(origin)));
      return;
    case "powershell":
      return emitUnknown(origin, "call", "PowerShell is not read.");
    case "read_file":
      if (action.paths.length === 0) emitUnknown(origin, "read", "The call names no path.");
      for (const path of action.paths) emitPath(naming(path), "read", toolPath(origin, path));
      return;
    case "search": {
      const names = action.names
        .filter((name) => !name.startsWith("!"))
        .map((name) => name.replace(/^.*\//s, ""));
      for (const path of action.paths.length > 0 ? action.paths : ["."]) {
        emitPath(naming(path), "read", toolPath(origin, path), { recursive: true, names });
      }
      return;
    }
    case "edit_file":
      for (const edit of [action, ...(action.more ?? [])]) readFileAction(edit, origin);
      return;
    case "write_file":
    case "delete_file":
      return readFileAction(action, origin);
    case "apply_patch":
      return readPatch(within(origin, action.cwd), withoutMarks(action.patch ?? ""));
    case "web_fetch":
      if (action.urls.length === 0) emitUnknown(origin, "fetch", "The call names no URL.");
      for (const url of action.urls) emitFetch(naming(url), withoutMarks(url));
      return;
    default:
      return;
  }
}

/** Tells whether a tool shows the model what it reads. The shell's commands each say so for themselves. */
function showsValues(action: Action, { input }: Call): boolean {
  if (action.name === "python") return printsValues(action.code ?? "");
  if (action.name !== "search") return action.name === "read_file";
  if (input.output_mode === "count" || input.output_mode === "files_with_matches") return false;
  const widens = ["-A", "-B", "-C", "context", "multiline"].some((key) => input[key]);
  return widens || !findsHarmlessKeys(action.pattern ?? "");
}

function readCall(action: Action, call: Call, origin: Origin): void {
  const { flow } = origin.reading;
  const { content } = deliver(
    flow.collect(() => readAction(action, origin)),
    [],
    flow,
  );
  if (showsValues(action, call)) flow.shown.push(content);
  const isMcp = action.name === "other" && action.tool !== call.tool;
  for (const behind of isMcp ? callsBehind(action.tool, call.input) : [])
    readCall(actionOf(behind), behind, origin);
}

/** Lists what the call would do, beginning with the tool itself. Pure, and bounded in time whatever the input. */
export function effectsOf(call: Call, place: Place, vocabulary?: Vocabulary): Effect[] {
  const action = actionOf(call, vocabulary);
  const fragment = call.tool;
  const tool: ToolEffect = { kind: "tool", name: toolNameOf(action), arguments: call.input, fragment };
  const reading = new ReadState(place, vocabulary);
  const origin = { reading, cwd: place.cwd, fragment };
  reading.effects.push(tool);
  if (call.unreadable) emitUnknown(origin, "call", call.unreadable);

  try {
    readCall(action, call, origin);
    reading.flow.settle(reading);
  } catch (error) {
    // The parser recurses, so nesting that it meets first ends in a stack overflow.
    if (!(error instanceof OverLimit || error instanceof RangeError)) throw error;
    const why = error instanceof OverLimit ? error.message : "it nests too deeply";
    const reason = `The call was not read to its end: ${why}.`;
    reading.effects.push({ kind: "unknown", of: "call", reason, overLimit: true, fragment });
  }
  if (action.name === "shell" && isDetached(call)) markDetached(reading.effects);
  markPipedDiscards(reading.effects, place.cwd);
  if (reading.consulted.size > 0) tool.consulted = [...reading.consulted];
  if (reading.worktrees.length > 0) tool.worktrees = reading.worktrees;
  return reading.effects;
}
