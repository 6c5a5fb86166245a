/** The text of a skill's files, and the characters in it that a reviewer cannot see. */
import { type Diagnostic, error, type Location } from "../base/diagnostics.ts";
import { withUnixNewlines } from "../base/text.ts";
import { hashedText, isSkillContent } from "../records/content-hash.ts";
import type { TreeFile } from "../records/files.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { pathIn } from "./folder.ts";

const INVISIBLE = /\p{Default_Ignorable_Code_Point}|[^\P{Cc}\t\n\f]/gu;
/** Where emoji and some scripts need one such character to be spelled rightly. */
const SPELLING = new RegExp(
  [
    String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
    String.raw`(?<=[\d#*])\uFE0F(?=\u20E3)`,
    String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
    String.raw`(?<=[\p{L}\p{Mn}\p{Mc}])(?<=[\u0600-\u0DFF])[\u200C\u200D]`,
    // So Markdown shows a fence inside a fence. One character, in one place, can spell nothing.
    String.raw`\u200B(?=\x60{3})|(?<=\x60)\u200B(?=\x60{2})`,
  ].join("|"),
  "uy",
);

/** The flags of England, Scotland and Wales: the only ones that tag characters spell. */
const FLAG = new RegExp(String.raw`\p{RGI_Emoji_Tag_Sequence}`, "gv");

/** A model or a shell reads these whatever their bytes are. */
const ALWAYS_TEXT = /\.(md|markdown|txt|(ba|z)?sh)$/i;
/** Images, sound, fonts and documents. */
export const MEDIA =
  /\.(png|jpe?g|gif|webp|avif|ico|bmp|tiff?|mp[34]|wav|ogg|webm|mov|[ot]tf|woff2?|pdf|(doc|xls|ppt)x)$/i;
const PLAIN_WORDS = /[!-~]{2} [ -~]{12}/;
const MOST_ODD_SHARE = 0.1;
const MOST_PER_FILE = 5;

/** Returns a file's text as a model would get it, bad bytes and all. Undefined for a binary file. */
export function readableText(path: string, file: TreeFile): string | undefined {
  const bytes = file.read();
  const whole = hashedText(bytes);
  // Two bytes can pass a file off as UTF-16, though agents and shells read the rest as it stands.
  const text = withUnixNewlines(new TextDecoder().decode(bytes));
  const isDisguised = whole !== undefined && !whole.includes(PLAIN_WORDS.exec(text)?.[0] ?? "");
  // Of real media, only a PDF can lack a zero byte.
  const isMedia = MEDIA.test(path) && (text.includes("\0") || /^%PDF-/.test(text));
  if (whole === undefined ? isMedia : !isDisguised) return whole;
  const odd = text.length - text.replace(/[\0\uFFFD]/g, "").length;
  return ALWAYS_TEXT.test(path) || !text.includes("\0") || odd < text.length * MOST_ODD_SHARE
    ? text
    : undefined;
}

/** Returns the text of each file that agents are given, by its path from the repository's root. */
export function textsOf(skill: SkillControl): { path: string; text: string }[] {
  return [...skill.files].flatMap(([inner, file]) => {
    const text = isSkillContent(inner) ? readableText(inner, file) : undefined;
    return text === undefined ? [] : { path: pathIn(skill, inner), text };
  });
}

export function locationOf(file: string, text: string, offset: number): Location {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

export function checkInvisible(skill: SkillControl): Diagnostic[] {
  return textsOf(skill).flatMap(({ path, text }) => [...invisibleIn(path, text)]);
}

/** Finds the first few characters of a text that a model reads and a person cannot see. */
export function* invisibleIn(path: string, text: string): Generator<Diagnostic> {
  const withoutFlags = text.replace(FLAG, (flag) => " ".repeat(flag.length));
  let found = 0;
  for (const { 0: character, index } of withoutFlags.matchAll(INVISIBLE)) {
    SPELLING.lastIndex = index;
    if (SPELLING.test(text)) continue;
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    const message = `U+${code} is invisible to a reviewer, but a model reads it.`;
    yield error(locationOf(path, text, index), "invisible-character", message, "Delete it.");
    if (++found === MOST_PER_FILE) break;
  }
}
