import { styleText } from "node:util";
import { blocks, type Result, type Status } from "../core/base/result.ts";
import { excerpt } from "../core/base/words.ts";
import { plainText } from "./diagnostics.ts";
import { firstOf, leadsIntoQuote, outlineOf } from "./outline.ts";

const MAX_ENTRIES = 25;
const MAX_DIFF_LINES = 200;
const MAX_QUOTE = 160;
/** A case may be a sequence, whose last call is the one judged. */
const MAX_CASE = 600;

type Style = "bold" | "dim" | "red" | "green" | "yellow";
export type Paint = (style: Style, text: string) => string;

const MARKS: Record<Status, [string, Style]> = {
  pass: ["✓", "green"],
  fail: ["✗", "red"],
  error: ["✗", "red"],
  inconclusive: ["?", "yellow"],
  skipped: ["-", "dim"],
};

export function painter(color: boolean): Paint {
  return (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
}

export function renderTerminal(result: Result, { color }: { color: boolean }): string {
  const paint = painter(color);
  const { title, sections, checks } = outlineOf(result);
  const width = Math.max(0, ...checks.map(({ id }) => id.length));
  const table = checks.map(
    (check) => `  ${markOf(check, paint)} ${check.id.padEnd(width)}  ${line(check.reason)}`,
  );
  return [
    [`${markOf(result, paint)} ${paint("bold", line(title))}`],
    ...sections.map((section) => [
      ...(section.title ? [paint("bold", section.title)] : []),
      ...renderEntries(section.entries, "  ", paint),
      ...renderDiff(section.diff ?? [], paint),
    ]),
    table.length > 0 ? [paint("bold", "Checks"), ...table] : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function renderDiff(lines: readonly string[], paint: Paint): string[] {
  const styles: Record<string, Style> = { "+": "green", "-": "red" };
  const shown = lines
    .slice(0, MAX_DIFF_LINES)
    .map((each) => `    ${paint(styles[each.charAt(0)] ?? "dim", line(each))}`);
  const more = lines.length - shown.length;
  return more > 0 ? [...shown, `    ${paint("dim", `… and ${more} more; --json has them all.`)}`] : shown;
}

export function renderEntries(entries: readonly (string | Result)[], indent: string, paint: Paint): string[] {
  const [shown, more] = firstOf(entries, MAX_ENTRIES);
  const lines = shown.flatMap((entry) =>
    typeof entry === "string" ? [`${indent}• ${line(entry)}`] : renderNode(entry, indent, paint),
  );
  return more > 0 ? [...lines, indent + paint("dim", `… and ${more} more; --json has them all.`)] : lines;
}

function renderNode(node: Result, indent: string, paint: Paint): string[] {
  const inner = `${indent}  `;
  const said = `${indent}${markOf(node, paint)} ${line(node.reason)}`;
  const lines = [leadsIntoQuote(node) ? `${said} ${line(excerpt(node.quote ?? "", MAX_CASE))}` : said];
  if (node.quote && !leadsIntoQuote(node)) lines.push(`${inner}  ${line(excerpt(node.quote, MAX_QUOTE))}`);
  for (const { file, line: row, column, message, hint } of node.diagnostics ?? []) {
    const repeats = node.reason.includes(message);
    lines.push(
      inner + paint("dim", line(`${file}:${row}:${column}`)) + (repeats ? "" : `: ${line(message)}`),
    );
    if (hint !== node.hint) lines.push(`${inner}→ ${line(hint)}`);
  }
  if (node.hint) lines.push(`${inner}→ ${line(node.hint)}`);
  return [...lines, ...renderEntries(node.children, inner, paint)];
}

export function markOf({ status, warning }: Result, paint: Paint): string {
  const [mark, style] = warning && !blocks(status) ? (["!", "yellow"] as const) : MARKS[status];
  return paint(style, mark);
}

/** Makes text safe and keeps it on one line, so that a user's text cannot pass for a line of the report. */
export function line(text: string): string {
  return plainText(text.replace(/[\r\n\u2028\u2029]+/g, " "));
}
