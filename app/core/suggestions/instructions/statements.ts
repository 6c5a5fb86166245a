/** Splits a file of instructions into sentences, each with what the Markdown around it adds. */

export interface Statement {
  line: number;
  /** Without emphasis, and with code in backticks. An item of a "Do not:" list is a whole prohibition. */
  text: string;
  /** The commands of the code block or list that it introduces. */
  commands: string[];
  /** The heading or lead-in that it stands under, if that limits when it holds. */
  conditional: boolean;
  /** The sentences on either side, which may say what to do instead. */
  previous: string;
  next: string;
}

interface Block {
  kind: "heading" | "item" | "paragraph" | "code";
  line: number;
  lines: string[];
}

const FENCE = /^\s*(`{3,}|~{3,})\s*([\w-]*)[^`]*$/;
const SHELL = /^(?:|sh|bash|zsh|shell|console)$/;
const ITEM = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\]\s+)?/;
const PROHIBITING =
  /^(?:(?:what|things) (?:not to do|to avoid)|(?:you must )?never(?: do)?|(?:you must|do) not(?: do)?|don['’]?ts?):?$/i;
const CONDITION = /^(?:when|if|while|during|unless|for)\b/i;
/** Nothing longer is one rule, and this bounds every search in a sentence. */
const LONGEST = 600;

function blocksOf(source: string): Block[] {
  const blank = (text: string): string => text.replace(/[^\n]/g, "");
  const text = source
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n[^]*?\n---(?=\n|$)/, blank)
    .replace(/^[ \t]*<!--[^]*?(?:-->|$(?![^]))/gm, blank);
  const blocks: Block[] = [];
  let fence: string | undefined;
  let open: Block | undefined;
  const begin = (kind: Block["kind"], index: number, lines: string[]): Block => {
    blocks.push({ kind, line: index + 1, lines });
    return blocks.at(-1) as Block;
  };
  for (const [index, whole] of text.split("\n").entries()) {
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

function plain(text: string): string {
  const bare = outsideCode(text, (prose) =>
    prose
      .replace(/(?<![/*])\*\*(?![/*])|\b__|__\b|\p{Extended_Pictographic}\ufe0f?/gu, "")
      .replace(/\[([^[\]]+)\]\([^()]+\)/g, "$1"),
  );
  return bare.replace(/[^\S\n]+/g, " ").trim();
}

function sentencesOf({ line, lines }: Block): { line: number; text: string }[] {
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

function commandsIn({ lines }: Block): string[] {
  return lines
    .map((line) =>
      line
        .replace(/(?:^|\s)#.*/, "")
        .replace(/^\s*\$ /, "")
        .trim(),
    )
    .filter(Boolean);
}

/** Returns the commands of a code block, or of a list in which each item is one. */
function commandsFrom(blocks: readonly Block[], start: number): string[] {
  const commands: string[] = [];
  for (let at = start; blocks[at]?.kind === "item"; at++) {
    const command = /^(?:run )?`([^`]+)`(?:$| [-–—(]| to |[:.])/i.exec(
      plain(blocks[at]?.lines.join(" ") ?? ""),
    )?.[1];
    if (command === undefined) return [];
    commands.push(command);
  }
  return blocks[start]?.kind === "code" ? commandsIn(blocks[start]) : commands;
}

function prohibitionOf(item: string): string {
  return /^(?:never|do not|don['’]t|no|avoid)\b/i.test(item)
    ? item
    : `Do not ${item.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`;
}

export function statementsOf(source: string): Statement[] {
  const blocks = blocksOf(source);
  let lead = "";
  const statements = blocks.flatMap((block, index): Omit<Statement, "previous" | "next">[] => {
    if (block.kind === "code") return [];
    const sentences = sentencesOf(block);
    const under = block.kind === "item" ? lead : "";
    if (block.kind !== "item") lead = sentences.at(-1)?.text ?? "";
    // A heading's commands may follow one line that leads up to them.
    const isLedUp =
      block.kind === "heading" &&
      blocks[index + 1]?.kind === "paragraph" &&
      /:\W*$/.test(blocks[index + 1]?.lines.at(-1) ?? "");
    return sentences
      .map(({ line, text }, position) => {
        const introduces =
          position === sentences.length - 1 && (block.kind === "heading" || text.endsWith(":"));
        return {
          line,
          text: position === 0 && PROHIBITING.test(under) ? prohibitionOf(text) : text,
          commands: introduces ? commandsFrom(blocks, index + (isLedUp ? 2 : 1)) : [],
          conditional: CONDITION.test(under),
        };
      })
      .filter(({ text }) => text && text.length <= LONGEST && !PROHIBITING.test(text));
  });
  return statements.map((each, at) => ({
    ...each,
    previous: statements[at - 1]?.text ?? "",
    next: statements[at + 1]?.text ?? "",
  }));
}
