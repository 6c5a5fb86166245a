import type { Result } from "../core/base/result.ts";
import { line, markOf, painter, renderEntries } from "./terminal.ts";

export function renderAudit(audit: Result, { color }: { color: boolean }): string {
  const paint = painter(color);
  const width = Math.max(...audit.children.map(({ id }) => id.length));
  const indent = " ".repeat(width + 4);
  const checks = audit.children.flatMap((check) => [
    `${markOf(check, paint)} ${paint("bold", check.id.padEnd(width))}  ${line(check.reason)}`,
    ...renderEntries(check.children, indent, paint),
    ...(check.hint ? [`${indent}→ ${line(check.hint)}`] : []),
  ]);
  return [...checks, "", line(audit.reason)].join("\n");
}
