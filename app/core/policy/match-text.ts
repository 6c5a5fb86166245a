/** The keys `becomes` and `text`: a pattern in a whole file as it would be, or in a whole message. */
import { asArray, asObject, asString } from "../base/json.ts";
import type { Effect, Message, ToolEffect } from "../effects/effect.ts";
import { followLinks } from "../effects/paths.ts";
import { isOnePath, makingOf } from "../facts/file-text.ts";
import type { Scene } from "./match.ts";
import { MAYBE, NO, type Truth, truthOf } from "./truth.ts";

const truthIfKnown = (holds: boolean | undefined): Truth => (holds === undefined ? MAYBE : truthOf(holds));

/** Tests a file's text as the call leaves it, or as it is at `until`. `test` returns undefined when it cannot tell. */
function testFile(
  path: string,
  about: string,
  test: (text: string) => boolean | undefined,
  { effects, inquiry }: Scene,
  until?: Effect,
): Truth {
  const making = makingOf(path, effects, until);
  if (!making) return MAYBE;
  const measure = (before: string): number | undefined => {
    const text = making.text(before);
    const holds = text === undefined ? undefined : test(text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"));
    return holds === undefined ? undefined : Number(holds);
  };
  const answer = making.isFresh
    ? { before: "" }
    : inquiry.get({ fact: "change", subject: `${path} ${about}`, path, measure });
  const found = typeof answer === "object" ? measure(answer.before) : answer;
  return truthIfKnown(found === undefined ? found : found > 0);
}

/** Tells whether the pattern is in the written file, once the whole call has run. */
export function matchBecomes(pattern: string, effect: Effect, scene: Scene): Truth {
  if (effect.kind !== "write") return effect.kind === "unknown" ? MAYBE : NO;
  if (!isOnePath(effect)) return MAYBE;
  return testFile(effect.path, `becomes ${pattern}`, (text) => scene.engines.search(pattern, text), scene);
}

/** Tells whether the pattern is in the message that a program or a tool would record or post. */
export function matchText(pattern: string, effect: Effect, scene: Scene): Truth {
  if (effect.kind === "unknown") return MAYBE;
  const source = ("by" in effect && effect.by) || effect;
  const message = source.kind === "tool" ? messageOfTool(source) : "message" in source && source.message;
  if (!message) return NO;
  const files = message.flatMap((part) => (part && typeof part === "object" ? part.file : []));
  const isWhole = files.length < 2 && !message.includes(null);
  const holds = (filed: string): boolean | undefined => {
    const text = message.map((part) => (part && typeof part === "object" ? filed : (part ?? ""))).join("");
    return scene.engines.search(pattern, text.trim()) || (isWhole ? false : undefined);
  };
  const [file] = files;
  if (file === undefined) return truthIfKnown(holds(""));
  // An empty file has yet to be filled, by a program whose writes the call does not show.
  const test = (text: string): boolean | undefined => (text === "" ? undefined : holds(text.trimEnd()));
  const path = followLinks(file, scene.place.links ?? {}, false);
  return testFile(path, `${scene.effects.indexOf(source)} text ${pattern}`, test, scene, source);
}

const POSTS = /commit|(pull|merge)_?request|issue|comment|review|note|tag|release|_files?$/i;
const FIELDS = ["title", "commit_title", "message", "commit_message", "body", "description", "comment"];

/** A server's tool is known by its name, and its message by the names of its arguments. */
function messageOfTool({ name, arguments: input }: ToolEffect): Message | undefined {
  if (!POSTS.test(name.slice(name.lastIndexOf("/") + 1))) return undefined;
  const texts = [input, ...asArray(input.comments).map(asObject)].flatMap((fields) =>
    FIELDS.flatMap((field) => asString(fields?.[field]) ?? []),
  );
  return texts.length > 0 ? [texts.join("\n\n")] : undefined;
}
