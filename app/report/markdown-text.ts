/** Users' text made safe for GitHub's Markdown. */
import { plainText } from "./diagnostics.ts";

/** Words that GitHub would turn into a link, a mention, an issue reference or an emoji, however they are escaped. */
const LINKABLE = /@|:\/\/|www\.|#\d|\bgh-\d|:[\w+-]+:/i;

/** Escapes text so that it renders as exactly these characters, on one line. */
export function markdownText(text: string): string {
  return oneLine(text)
    .split(" ")
    .map((word) => (LINKABLE.test(word) ? codeWord(word) : word.replace(/[\\`*_[\]<>&|~$#]/g, "\\$&")))
    .join(" ")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2")
    .replace(/^[-+=]/, "\\$&");
}

/** Puts text in a code span that the text cannot close. */
export function markdownCode(text: string): string {
  const content = oneLine(text);
  const fence = fenceFor(content, 1);
  return fence.length > 1 || content === "" ? `${fence} ${content} ${fence}` : fence + content + fence;
}

/** Returns at least `least` backquotes, and more than any run of them in the text, which therefore cannot close it. */
export function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** Returns the longest start of `text` that fits in `maxBytes` of UTF-8, never ending inside a character. */
export function cutToBytes(text: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes)));
  return text.slice(0, read);
}

/** A pipe ends a table's cell even inside a code span, unless it is escaped. */
function codeWord(word: string): string {
  const [, open = "", body = word, close = ""] = /^(\(?)(.+?)(\)?[.,;:]?)$/.exec(word) ?? [];
  const spans = body.split("|").map((part) => part && markdownCode(part));
  return open + spans.join("\\|") + close;
}

function oneLine(text: string): string {
  return plainText(text.replace(/\s+/g, " ").trim());
}
