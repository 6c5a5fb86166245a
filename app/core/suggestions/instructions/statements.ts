/** Splits a file of instructions into sentences, each with what the Markdown around it adds. */
import { type Block, commandsIn, LONGEST, plain, sentencesOf } from "./blocks.ts";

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
  /** The first few sentences after it in its own paragraph or item, and in the items below that. */
  remarks: string[];
}

const PROHIBITING =
  /^(?:(?:what|things) (?:not to do|to avoid)|(?:you must )?never(?: do)?|(?:you must|do) not(?: do)?|don['’]?ts?):?$/i;
const CONDITION = /^(?:when|if|while|during|unless|for)\b/i;
const MOST_REMARKS = 3;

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

function itemsBelow(blocks: readonly Block[], index: number): Block[] {
  const [parent, ...after] = blocks.slice(index, index + 1 + MOST_REMARKS);
  if (parent?.kind !== "item") return [];
  const end = after.findIndex(({ kind, indent }) => kind !== "item" || indent <= parent.indent);
  return end < 0 ? after : after.slice(0, end);
}

function prohibitionOf(item: string): string {
  return /^(?:never|do not|don['’]t|no|avoid)\b/i.test(item)
    ? item
    : `Do not ${item.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`;
}

export function statementsOf(blocks: readonly Block[]): Statement[] {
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
    const own = [...sentences, ...itemsBelow(blocks, index).flatMap(sentencesOf)].map(({ text }) => text);
    return sentences
      .map(({ line, text }, position) => {
        const introduces =
          position === sentences.length - 1 && (block.kind === "heading" || text.endsWith(":"));
        return {
          line,
          text: position === 0 && PROHIBITING.test(under) ? prohibitionOf(text) : text,
          commands: introduces ? commandsFrom(blocks, index + (isLedUp ? 2 : 1)) : [],
          conditional: CONDITION.test(under),
          remarks: own
            .slice(position + 1, position + 1 + MOST_REMARKS)
            .filter((each) => each.length <= LONGEST),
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
