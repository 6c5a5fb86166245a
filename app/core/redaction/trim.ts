/** Which of a call's arguments replay can do without. */
import { isObject, type JsonObject } from "../base/json.ts";
import { type Call, TEST_PLACE } from "../effects/call.ts";
import { effectsOf } from "../effects/effects-of.ts";
import { actionOf, ARGUMENTS } from "../effects/tools.ts";
import { REDACTED } from "./secrets.ts";
import { isWording, type Keep, trimCommand } from "./trim-command.ts";

/** Prompts and reasoning. These go even when a rule reads them. */
const PROMPTS = new Set([
  "prompt",
  "system_prompt",
  "thought",
  "thoughts",
  "thinking",
  "reasoning",
  "plan",
  "todos",
  "objective",
]);

/** Words for a person or a model, and the text that an edit replaces. Only a rule's `schema` can read them. */
const PROSE = new Set([
  ...[
    "description",
    "explanation",
    "justification",
    "instruction",
    "instructions",
    "intent",
    "summary",
    "subject",
  ],
  ...["message", "messages", "question", "questions", "task", "query", "title", "body", "activeForm", "fact"],
  ...ARGUMENTS.old,
  ...["text", "comment", "note", "notes", "reason"],
]);

const WRITTEN = new Set([...ARGUMENTS.content, ...ARGUMENTS.new]);

/** Tools whose other arguments, too, are words for a model. */
const HANDS_OVER = /^(skill|spawn_agent|send_input|send_message|subagent)$/i;

const COMMAND = new Set(ARGUMENTS.command);
/** A name of a file or a place may have spaces too. */
const LOCATION = /(path|file|dir|directory|folder|cwd|url)s?$|^(glob|include)$/i;

/** Returns a call's arguments without its prompts, and without the free text that `keep` refuses. */
export function trimInput(call: Call, keep: Keep): JsonObject {
  const { tool, input } = call;
  const action = actionOf(call).name;

  const script = (text: string, as: (text: string) => Call): string =>
    trimCommand(text, keep, (each) => effectsOf(as(each), TEST_PLACE));
  const shell = (text: string): string => script(text, (command) => ({ tool: "shell", input: { command } }));

  const trimText = (key: string, text: string): string | undefined => {
    if (isPatch(text))
      return linesOf(
        text,
        (line) => /^\s*\*\*\* /.test(line) || (line.startsWith("+") && keep("written", line.slice(1))),
      );
    if (COMMAND.has(key)) return shell(text);
    if (key === "code" && action === "python") return script(text, (code) => ({ tool, input: { code } }));
    if (action !== "other" && WRITTEN.has(key))
      return linesOf(text, (line) => keep("written", line)) || undefined;
    if (action !== "other" && PROSE.has(key)) return keep("aside", text) ? text : REDACTED;
    const isFree =
      PROSE.has(key) || (WRITTEN.has(key) && key !== "code") || (isWording(text) && !LOCATION.test(key));
    return !isFree || keep("wording", text) ? text : REDACTED;
  };

  const trim = (key: string, value: unknown): unknown => {
    // One agent's fetch tool takes its URLs inside a prompt.
    if (key === "prompt" && /fetch/i.test(tool) && input.url === undefined) return urlsIn(value);
    if (PROMPTS.has(key) || (HANDS_OVER.test(tool) && /^(args|message|items|input)$/.test(key)))
      return REDACTED;
    if (typeof value === "string") return value === "" ? value : trimText(key, value);
    if (isObject(value)) return trimAll(value);
    if (!Array.isArray(value)) return value;
    // Of a command that is given as its words, only the one after a shell's `-c` is a script.
    const keyAt = (index: number): string =>
      COMMAND.has(key) && !/^-\w*c$/.test(String(value[index - 1])) ? "word" : key;
    return value.map((item, index) => trim(keyAt(index), item) ?? null);
  };
  const trimAll = (object: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries(object)
        .map(([key, value]): [string, unknown] => [key, trim(key, value)])
        .filter(([, value]) => value !== undefined),
    );
  return trimAll(input);
}

function urlsIn(value: unknown): string {
  return (typeof value === "string" ? value.match(/https?:\/\/\S+/g)?.join(" ") : undefined) ?? REDACTED;
}

function isPatch(text: string): boolean {
  return text.trimStart().startsWith("*** Begin Patch");
}

function linesOf(text: string, keep: (line: string) => boolean): string {
  return text.split("\n").filter(keep).join("\n");
}
