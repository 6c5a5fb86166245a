/** The keys `becomes` and `text`: a pattern in a whole file as it would be, or in a whole message. */
import { asArray, asObject, asString, withoutMark } from "../base/json.ts";
import type { Effect, Message, ToolEffect } from "../effects/effect.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { followLinks } from "../effects/paths.ts";
import { tagOfPattern } from "../facts/facts.ts";
import { isOnePath, type Making, makingOf, textMade } from "../facts/file-text.ts";
import { REDACTED } from "../redaction/secrets.ts";
import type { Scene } from "./match.ts";
import { MAYBE, NO, type Truth, truthOf, YES } from "./truth.ts";

const truthIfKnown = (holds: boolean | undefined): Truth => (holds === undefined ? MAYBE : truthOf(holds));

/** Tests a file's text once some changes are made. `test` returns undefined when it cannot tell. */
function testFile(
  making: Making | undefined,
  about: string,
  test: (text: string) => boolean | undefined,
  { inquiry }: Scene,
): Truth {
  if (!making) return MAYBE;
  const { path, steps } = making;
  const measure = (before: string): number | undefined => {
    const text = textMade(making, before);
    const holds = text === undefined ? undefined : test(withoutMark(text));
    return holds === undefined ? undefined : Number(holds);
  };
  const answer = making.isFresh
    ? { before: "" }
    : inquiry.get({ fact: "change", subject: `${path} ${steps.length} ${about}`, path, measure });
  const found = typeof answer === "object" ? measure(answer.before) : answer;
  return truthIfKnown(found === undefined ? found : found > 0);
}

/** Tells whether the pattern is in the written file, once the whole call has run. */
export function matchBecomes(pattern: string, effect: Effect, scene: Scene): Truth {
  if (effect.kind !== "write") return effect.kind === "unknown" ? MAYBE : NO;
  const making = isOnePath(effect) ? makingOf(effect.path, scene.effects) : undefined;
  return testFile(
    making,
    tagOfPattern(`becomes ${pattern}`),
    (text) => scene.engines.search(pattern, text),
    scene,
  );
}

/** Tells whether the pattern is in the message that a program or a tool would record or post. */
export function matchText(pattern: string, effect: Effect, scene: Scene): Truth {
  if (effect.kind === "unknown") return MAYBE;
  const message = effect.kind === "tool" ? messageOfTool(effect) : effect.kind === "run" && effect.message;
  if (!message) return NO;
  const files = message.flatMap((part) => (part && typeof part === "object" ? part.file : []));
  const holds = (filed: string): boolean | undefined => {
    const text = message.map((part) => (part && typeof part === "object" ? filed : (part ?? ""))).join("");
    // A stored trace has had its wording cut out.
    const isWhole = files.length < 2 && !message.includes(null) && !text.includes(REDACTED);
    return scene.engines.search(pattern, text.trim()) || (isWhole ? false : undefined);
  };
  const [file] = files;
  if (file === undefined) return truthIfKnown(holds(""));
  // An empty file has yet to be filled, by a program whose writes the call does not show.
  const test = (text: string): boolean | undefined => (text === "" ? undefined : holds(text.trimEnd()));
  const making = makingOf(followLinks(file, scene.place.links ?? {}, false), scene.effects, effect);
  const filed = testFile(making, tagOfPattern(`text ${pattern}`), test, scene);
  // The rest of the message may settle it, such as a trailer beside a file that cannot be read.
  return filed === MAYBE && holds(ELLIPSIS) ? YES : filed;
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
