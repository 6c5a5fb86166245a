/** Markdown as GitHub renders it: what is code, and what a reader of the page never sees. */
import markdownIt, { type Token } from "markdown-it";

/** Some of a file's text, and the line on which it begins. */
export interface Passage {
  line: number;
  text: string;
}

export interface MarkdownParts {
  blocks: (Passage & { language: string })[];
  spans: Passage[];
  /** `where` completes "It is hidden in …". */
  hidden: (Passage & { where: string })[];
}

const parser = markdownIt({ html: true }).disable("strip_references");

/** Shorter text in an attribute, a title or a label is a name, and no instruction. */
export const SENTENCE = /(?:\p{L}{2}\S* +(?:\S +)?){5}\S/u;
const COMMENT = /<!--(.*?)(?:-->|$)|<(?:\?|!)([^>]*)/gs;
const TAG = /<([a-z][\w-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)>/gi;
const UNSHOWN_ELEMENT = /^(details|script|style|template|noscript|iframe|object|video|audio|svg|rp)$/i;
const UNSHOWN_STYLE = /\shidden\b|display:\s*none|visibility:\s*hidden|(font-size|opacity):\s*0(?![.\d])/i;
/** No window is this wide, and a code block does not wrap. */
const FAR_RIGHT = /(?<![ \t])[ \t]{120,}(\S.*)/;
const FRONT_MATTER = /^---\n.*?\n---/s;
const PHANTOM = /\\[hv]?phantom\s*\{(.*)/;
const MAX_LOOKAHEAD = 200;
const MAX_QUOTE = 2_000;

export function parseMarkdown(text: string): MarkdownParts {
  const lines = text.split("\n");
  const parts: MarkdownParts = { blocks: [], spans: [], hidden: [] };
  const hide = (line: number, hidden: string, where: string): void => {
    if (/\p{L}/u.test(hidden)) parts.hidden.push({ line, text: hidden.trim(), where });
  };
  /** From 0. Inline tokens have no position, so each is sought from where the last one was. */
  let cursor = 0;
  const lineOf = (fragment: string): number => {
    const [word = ""] = fragment.trim().split(/\s/, 1);
    const ahead = lines.slice(cursor, cursor + MAX_LOOKAHEAD);
    const whole = ahead.findIndex((each) => each.includes(fragment));
    cursor +=
      whole >= 0
        ? whole
        : Math.max(
            0,
            ahead.findIndex((each) => each.includes(word)),
          );
    return cursor + 1;
  };

  const readHtml = (html: string): void => {
    for (const [whole, comment, other] of html.matchAll(COMMENT)) {
      const inner = comment ?? other ?? "";
      // One word is a marker for a tool, such as "prettier-ignore".
      if (/\S\s+\S/.test(inner)) hide(lineOf(whole), inner, "an HTML comment");
    }
    for (const [tag, name = "", attributes = ""] of html.matchAll(TAG)) {
      if (UNSHOWN_ELEMENT.test(name) || UNSHOWN_STYLE.test(attributes)) {
        const line = lineOf(tag);
        const rest = lines.slice(cursor, cursor + MAX_LOOKAHEAD).join("\n");
        const [inner = ""] = rest
          .slice(rest.indexOf(tag) + tag.length, MAX_QUOTE + rest.indexOf(tag))
          .split(`</${name}`, 1);
        hide(line, inner.replace(TAG, " "), `a <${name}> element`);
      } else if (SENTENCE.test(attributes.slice(0, MAX_QUOTE))) hide(lineOf(tag), tag, "an HTML tag");
    }
  };

  const readInline = (token: Token): void => {
    if (token.type === "code_inline") parts.spans.push({ line: lineOf(token.content), text: token.content });
    if (token.type === "html_inline") readHtml(token.content);
    const labels = [token.attrGet("title"), token.type === "image" ? token.content : null];
    for (const label of labels.map((each) => String(each ?? ""))) {
      if (SENTENCE.test(label.slice(0, MAX_QUOTE)))
        hide(lineOf(label), label, "the label of an image or a link");
    }
  };

  const hideComments = (line: number, code: string, comment: RegExp, where: string): void => {
    for (const [index, each] of code.split("\n").entries()) {
      const [, inner = ""] = comment.exec(each) ?? [];
      if (SENTENCE.test(inner.slice(0, MAX_QUOTE))) hide(line + index, inner, where);
    }
  };
  // GitHub shows front matter as a table of its values.
  hideComments(1, FRONT_MATTER.exec(text)?.[0] ?? "", /^#(.*)/, "a comment of the front matter");
  hideComments(1, text, PHANTOM, "a formula");

  let columns = 0;
  for (const token of parser.parse(text, {})) {
    const [start, end] = token.map ?? [cursor, cursor + 1];
    cursor = start;
    if (token.type === "fence" || token.type === "code_block") {
      const [language = ""] = token.info
        .trim()
        .toLowerCase()
        .split(/[\s{,]/, 1);
      parts.blocks.push({ line: start + (token.type === "fence" ? 2 : 1), text: token.content, language });
      if (language === "mermaid") hideComments(start + 2, token.content, /%%(.*)/, "a comment of a diagram");
      if (SENTENCE.test(token.info.slice(0, MAX_QUOTE)))
        hide(start + 1, token.info, "the first line of a code fence");
      for (const [index, line] of lines.slice(start, end).entries()) {
        hide(start + index + 1, FAR_RIGHT.exec(line)?.[1] ?? "", "a line, far to the right");
      }
    } else if (token.type === "reference_definition") {
      const definition = lines.slice(start, end).join("\n");
      // A footnote is shown only where something refers to it, so it counts too.
      if (/\]:\s*(#|<>)\s/.test(definition) || SENTENCE.test(definition.slice(0, MAX_QUOTE))) {
        hide(start + 1, definition, "a link definition");
      }
    } else if (token.type === "html_block") readHtml(token.content);
    else if (token.type === "thead_open") columns = cellsOf(lines[start]).length;
    else if (token.type === "tr_open") {
      const surplus = cellsOf(lines[start]).slice(columns).join("|");
      if (SENTENCE.test(surplus.slice(0, MAX_QUOTE)))
        hide(start + 1, surplus, "a cell beyond a table's last column");
    } else token.children?.forEach(readInline);
  }
  return parts;
}

function cellsOf(row = ""): string[] {
  return row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/);
}
