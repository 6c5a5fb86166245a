import { blocks, type Result, type Status } from "../core/base/result.ts";
import { plainText } from "./diagnostics.ts";

const MARKS: Record<Status, string> = { pass: "✓", fail: "✗", error: "✗", inconclusive: "?", skipped: "-" };

/** Every node of a tree, those that pass included, each with its hint. */
export function renderChecklist(tree: Result): string {
  return plainText([...linesOf(tree.children, ""), "", tree.reason].join("\n"));
}

function linesOf(checks: Result[], indent: string): string[] {
  const width = Math.max(0, ...checks.map(({ id }) => id.length));
  return checks.flatMap(({ id, status, reason, hint, warning, children }) => [
    `${indent}${warning && !blocks(status) ? "!" : MARKS[status]} ${id.padEnd(width)}  ${reason.replace(/\s+/g, " ")}`,
    ...(hint ? [`${indent}  ${" ".repeat(width)}  → ${hint}`] : []),
    ...linesOf(children, `${indent}  `),
  ]);
}
