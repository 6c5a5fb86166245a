import { blocks, type Result, type Status } from "../core/base/result.ts";
import { excerpt } from "../core/base/words.ts";
import { plainText } from "./diagnostics.ts";
import { cutToBytes, fenceFor, markdownCode, markdownText } from "./markdown-text.ts";
import { firstOf, leadsIntoQuote, outlineOf, type Outline } from "./outline.ts";

/** GitHub's limit on a check run's summary and on a comment. It is counted in bytes. */
export const GITHUB_TEXT_BYTES = 65_535;

/** Lists shrink through these lengths until the report fits, so that one long list never pushes out a section. */
const LIST_LENGTHS = [50, 20, 8, 3, 1];
const MAX_SENTENCE = 600;
const MAX_QUOTE = 200;
const DIFF_LINES_PER_ENTRY = 10;
const MAX_DIFF_LINE = 2_000;
const CUT_NOTICE = "\n\n_Cut to fit. `thymus gate --json` gives the whole result._\n";

const MARKS: Record<Status, string> = {
  pass: "✅",
  fail: "❌",
  error: "❌",
  inconclusive: "⏳",
  skipped: "➖",
};

export function renderMarkdown(result: Result, { maxBytes = GITHUB_TEXT_BYTES } = {}): string {
  const outline = outlineOf(result);
  let text = "";
  for (const length of LIST_LENGTHS) {
    text = renderOutline(outline, markOf(result), length);
    if (Buffer.byteLength(text) <= maxBytes) return text;
  }
  // Whole lines only: half of a code span would let the text inside it out.
  const start = cutToBytes(text, maxBytes - Buffer.byteLength(CUT_NOTICE));
  return cutToBytes(start.slice(0, Math.max(0, start.lastIndexOf("\n"))) + CUT_NOTICE, maxBytes);
}

function renderOutline({ title, sections, checks }: Outline, mark: string, length: number): string {
  const parts = [`### ${mark} ${sentence(title)}`];
  for (const section of sections) {
    if (section.title) parts.push(`#### ${section.title}`);
    parts.push(renderEntries(section.entries, "", length).join("\n"));
    if (section.diff?.length) parts.push(renderDiff(section.diff, length * DIFF_LINES_PER_ENTRY));
  }
  if (checks.length > 0) {
    const rows = checks.map((check) => `| ${markOf(check)} | \`${check.id}\` | ${sentence(check.reason)} |`);
    parts.push("#### Checks", ["| | Check | Result |", "|---|---|---|", ...rows].join("\n"));
  }
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function renderDiff(lines: readonly string[], most: number): string {
  const text = lines
    .slice(0, most)
    .map((line) => plainText(line.length > MAX_DIFF_LINE ? `${line.slice(0, MAX_DIFF_LINE)}…` : line))
    .join("\n");
  const fence = fenceFor(text, 3);
  const more =
    lines.length > most
      ? `\n\n… and ${lines.length - most} more lines, which \`thymus gate --json\` gives.`
      : "";
  return `${fence}diff\n${text}\n${fence}${more}`;
}

function renderEntries(entries: readonly (string | Result)[], indent: string, length: number): string[] {
  const [shown, more] = firstOf(entries, length);
  const lines = shown.flatMap((entry) =>
    typeof entry === "string" ? [`${indent}- ${sentence(entry)}`] : renderNode(entry, indent, length),
  );
  return more > 0 ? [...lines, `${indent}- … and ${more} more`] : lines;
}

function renderNode(node: Result, indent: string, length: number): string[] {
  const said = `${markOf(node)} ${sentence(node.reason)}`;
  const parts = [
    leadsIntoQuote(node) ? `${said} ${markdownCode(excerpt(node.quote ?? "", MAX_SENTENCE))}` : said,
  ];
  if (node.quote && !leadsIntoQuote(node)) parts.push(markdownCode(excerpt(node.quote, MAX_QUOTE)));
  for (const { file, line, message, hint } of node.diagnostics?.slice(0, length) ?? []) {
    const place = markdownCode(`${excerpt(file, MAX_QUOTE)}:${line}`);
    parts.push(node.reason.includes(message) ? place : `${place} ${sentence(message)}`);
    if (hint !== node.hint) parts.push(`→ ${sentence(hint)}`);
  }
  if (node.hint) parts.push(`→ ${sentence(node.hint)}`);
  return [`${indent}- ${parts.join("<br>")}`, ...renderEntries(node.children, `${indent}  `, length)];
}

function sentence(text: string): string {
  return markdownText(excerpt(text, MAX_SENTENCE));
}

function markOf({ status, warning }: Result): string {
  return warning && !blocks(status) ? "⚠️" : MARKS[status];
}
