/** JSON as Python writes it and as people paste it. Nothing here changes a string. */
import { parseJson } from "../base/json.ts";
import { endOfString } from "./json-scan.ts";

/** Bounds the memory that repairing takes. */
const MAX_REPAIRS = 1_000_000;

/** Tells whether a line is a comment, or the fence of a Markdown code block. */
export function isRemark(line: string): boolean {
  return /^\s*(\/\/|```)/.test(line);
}

/** Parses JSON with remarks, trailing commas, NaN or Infinity. Returns undefined if it is still not JSON. */
export function parseLooseJson(text: string): unknown {
  const loose = /"|(?:\/\/|```)[^\n]*|,(?=\s*(?:[\]}]|$))|NaN|-?Infinity/g;
  let strict = "";
  let copied = 0;
  let repairs = 0;
  for (let match = loose.exec(text); match; match = loose.exec(text)) {
    if (match[0] === '"') loose.lastIndex = endOfString(text, match.index) + 1;
    else if (++repairs > MAX_REPAIRS) return undefined;
    else {
      strict += text.slice(copied, match.index) + (/^[-NI]/.test(match[0]) ? "null" : " ");
      copied = loose.lastIndex;
    }
  }
  return copied === 0 ? undefined : parseJson(strict + text.slice(copied));
}
