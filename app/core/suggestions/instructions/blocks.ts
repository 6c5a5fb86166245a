/** The Markdown of a file of instructions: its headings, items, paragraphs and shell code. */

export interface Block {
  kind: "heading" | "item" | "paragraph" | "code";
  line: number;
  /** How far its first line is indented. */
  indent: number;
  lines: string[];
}

const FENCE = /^\s*(`{3,}|~{3,})\s*([\w-]*)[^`]*$/;
const SHELL = /^(?:|sh|bash|zsh|shell|console)$/;
export const COMMENT = /(?:^|\s)#.*/;
const ITEM = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\]\s+)?/;
/** Nothing longer is one rule, and this bounds every search in a sentence. */
export const LONGEST = 600;

export function blocksOf(source: string): Block[] {
  const blank = (text: string): string => text.replace(/[^\n]/g, "");
  const text = source
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n[^]*?\n---(?=\n|$)/, blank)
    .replace(/^[ \t]*<!--[^]*?(?:-->|$(?![^]))/gm, blank);
  const blocks: Block[] = [];
  let fence: string | undefined;
  let open: Block | undefined;
  const rows = text.split("\n");
  const begin = (kind: Block["kind"], index: number, lines: string[]): Block => {
    blocks.push({ kind, line: index + 1, indent: rows[index]?.search(/\S/) ?? 0, lines });
    return blocks.at(-1) as Block;
  };
  for (const [index, whole] of rows.entries()) {
    const raw = whole.slice(0, LONGEST * 4);
    const [, marks, language = ""] = FENCE.exec(raw) ?? [];
    const line = raw.replace(/^\s*(?:>\s?)+/, "");
    if (fence !== undefined) {
      if (marks?.startsWith(fence) && !language) fence = open = undefined;
      else open?.lines.push(raw);
    } else if (marks) {
      fence = marks;
      const block = begin("code", index, []);
      open = SHELL.test(language) ? block : undefined;
    } else if (/^\s*(?:$|\||[-=*_]{3,}\s*$)/.test(line)) open = undefined;
    else if (/^#+\s/.test(line)) {
      begin("heading", index, [line.replace(/^#+\s+/, "")]);
      open = undefined;
    } else if (ITEM.test(line)) open = begin("item", index, [line.replace(ITEM, "")]);
    else if (open) open.lines.push(line.trim());
    else open = begin("paragraph", index, [line.trim()]);
  }
  return blocks;
}

/** Applies a change to all but the code in a text. */
function outsideCode(text: string, change: (prose: string) => string): string {
  return text
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 === 1 ? part : change(part)))
    .join("");
}

/** Takes away emphasis, pictures and the addresses of links. */
export function plain(text: string): string {
  const bare = outsideCode(text, (prose) =>
    prose
      .replace(/(?<![/*])\*\*(?![/*])|\b__|__\b|\p{Extended_Pictographic}\ufe0f?/gu, "")
      .replace(/\[([^[\]]+)\]\([^()]+\)/g, "$1"),
  );
  return bare.replace(/[^\S\n]+/g, " ").trim();
}

export function sentencesOf({ line, lines }: Block): { line: number; text: string }[] {
  const marked = outsideCode(plain(lines.join("\n")), (prose) =>
    prose.replace(
      /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)(?=\s)|(?=\n[A-Z][A-Za-z]* [a-z])(?<![a-z,])/g,
      "\0",
    ),
  );
  let at = line;
  return marked.split("\0").map((part) => {
    const start = at + (part.startsWith("\n") ? 1 : 0);
    at += part.split("\n").length - 1;
    return { line: start, text: part.replace(/\s+/g, " ").trim() };
  });
}

export function commandsIn({ lines }: Block): string[] {
  return lines
    .map((line) =>
      line
        .replace(COMMENT, "")
        .replace(/^\s*\$ /, "")
        .trim(),
    )
    .filter(Boolean);
}
