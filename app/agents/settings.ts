/** Plans for an agent's settings file: text in, text out. Other hooks, comments and layout stay as they are. */
import { applyEdits, modify, parse, printParseErrorCode, type JSONPath, type ParseError } from "jsonc-parser";
import { ThymusError } from "../core/base/errors.ts";
import {
  asArray,
  asObject,
  asString,
  isObject,
  sameJson,
  withoutMark,
  type JsonObject,
} from "../core/base/json.ts";
import { AGENTS } from "./agents.ts";
import { hookCommand, LAUNCHER } from "./hook-command.ts";
import type { Wiring } from "./hook-event.ts";
import { repeatedKeys, withoutValue } from "./json-text.ts";
import { lineAt } from "./permission-entries.ts";

export interface SettingsFile extends Omit<Wiring, "moment"> {
  path: string;
  /** Undefined when there is no such file. */
  text: string | undefined;
}

/** Tells whether the file names thymus's hook at all, though its entries may be incomplete. */
export function namesHook({ text }: Pick<SettingsFile, "text">): boolean {
  return text?.includes(LAUNCHER) ?? false;
}

export function parseSettings({ path, text = "" }: Pick<SettingsFile, "path" | "text">): JsonObject {
  const errors: ParseError[] = [];
  const settings: unknown = parse(withoutMark(text), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const refuse = (problem: string): ThymusError =>
    new ThymusError(`${path}${problem}`, "Fix the file and try again. It was left as it is.");
  const [first] = errors;
  if (first)
    throw refuse(
      `:${lineAt(withoutMark(text), first.offset)} is not valid JSON (${printParseErrorCode(first.error)}).`,
    );
  // An agent reads the last of two equal keys, and an edit would reach the first.
  const repeated = repeatedKeys(withoutMark(text)).find(
    ({ path: at }) => at.length === 1 || at[0] === "hooks",
  );
  if (repeated)
    throw refuse(
      `:${lineAt(withoutMark(text), repeated.offset)} repeats the key "${repeated.path.join(".")}".`,
    );
  if (settings === undefined) return {};
  if (!isObject(settings)) throw refuse(" does not hold a JSON object.");
  if (settings.hooks !== undefined && !isObject(settings.hooks)) throw refuse(': "hooks" is not an object.');
  return settings;
}

/** Returns the file's text with thymus's hooks in it. Planning it again changes nothing. */
export function planWiring(file: SettingsFile, stateFolder: string): string {
  const agent = AGENTS[file.agent];
  const wanted = Object.entries(agent.events).map(([event, moment]) => ({
    event,
    entry: agent.entry(hookCommand({ ...file, moment }, stateFolder), moment),
  }));
  const settings = parseSettings(file);
  const isWired = (read: JsonObject): boolean =>
    ownHooks(read).length === wanted.length &&
    wanted.every(({ event, entry }) => entriesOf(read, event).some((each) => sameJson(each, entry)));
  const wired = isWired(settings);
  let text = (wired ? file.text : planUnwiring(file)) ?? "";
  if (text.trim() === "") text = "{}\n";
  for (const [key, value] of Object.entries(agent.required ?? {})) {
    if (settings[key] === undefined) text = edit(text, [key], value);
  }
  if (wired) return text;
  for (const { event, entry } of wanted) {
    const entries = asObject(settings.hooks)?.[event];
    if (entries !== undefined && !Array.isArray(entries)) {
      throw new ThymusError(`${file.path}: "hooks.${event}" is not a list.`, "Fix the file and try again.");
    }
    text = edit(text, ["hooks", event, -1], entry);
  }
  if (isWired(parseSettings({ ...file, text }))) return text;
  throw new ThymusError(
    `thymus could not add its hooks to ${file.path}.`,
    "Reformat the file and try again. It was left as it is.",
  );
}

/** Returns the file's text without thymus's hooks, and without the lists that only they filled. */
export function planUnwiring(file: Pick<SettingsFile, "path" | "text">): string | undefined {
  let { text } = file;
  if (text === undefined) return undefined;
  let settings = parseSettings(file);
  // From the last, so that the paths of the others stay true.
  for (const own of ownHooks(settings).reverse()) {
    text = withoutValue(text, widestRemovable(settings, own));
    settings = parseSettings({ ...file, text });
  }
  return text;
}

/** Finds where thymus's before-tool hook stands in its event's lists. Codex records trust by position. */
export function guardPosition(file: SettingsFile): number[] {
  const { events } = AGENTS[file.agent];
  const path = ownHooks(parseSettings(file)).find(([, event = ""]) => events[event] === "before-tool");
  return path?.filter((key) => typeof key === "number") ?? [];
}

function entriesOf(settings: JsonObject, event: string): unknown[] {
  return asArray(asObject(settings.hooks)?.[event]);
}

/** A hook is an entry of an event's list, or sits in the `hooks` list of one. */
function ownHooks(settings: JsonObject): JSONPath[] {
  const search = (list: unknown[], at: JSONPath): JSONPath[] =>
    list.flatMap((entry, index) => {
      const { command, bash, hooks } = asObject(entry) ?? {};
      const own = asString(command ?? bash)?.includes(`/${LAUNCHER}`);
      return own ? [[...at, index]] : search(asArray(hooks), [...at, index, "hooks"]);
    });
  return Object.keys(asObject(settings.hooks) ?? {}).flatMap((event) =>
    search(entriesOf(settings, event), ["hooks", event]),
  );
}

/** The outermost value that holds nothing but the hook at `path`. */
function widestRemovable(settings: JsonObject, path: JSONPath): JSONPath {
  if (path.length === 1) return path;
  const parentPath = path.slice(0, -1);
  const parent = parentPath.reduce((value, key) => value[key] as JsonObject, settings);
  // An entry is no more than its list of hooks, whatever matcher it has.
  const alone = path.at(-1) === "hooks" || Object.keys(parent).length === 1;
  return alone ? widestRemovable(settings, parentPath) : path;
}

function edit(text: string, path: JSONPath, value: unknown): string {
  const indent = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
