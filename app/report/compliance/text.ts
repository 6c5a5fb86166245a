import type { ComplianceReport } from "../../core/compliance/report.ts";
import { renderTable } from "../table.ts";
import { line, painter } from "../terminal.ts";
import { describeGaps, describePeriod, tablesOf } from "./tables.ts";

export function renderCompliance(report: ComplianceReport, { color }: { color: boolean }): string {
  const paint = painter(color);
  const section = (title: string, lines: string[]): string =>
    [paint("bold", line(title)), ...lines.map((each) => `  ${each}`)].join("\n");
  const gaps = describeGaps(report);
  return [
    line(`${report.project}: ${describePeriod(report)}`),
    ...(gaps
      ? [
          section(
            gaps,
            report.unread.map(({ repository, reason }) => line(`${repository}: ${reason}`)),
          ),
        ]
      : []),
    ...tablesOf(report).map(({ title, note, columns, rows, empty }) =>
      section(title, [
        ...(note ? [line(note)] : []),
        ...(rows.length > 0
          ? renderTable([columns, ...rows.map((row) => row.map(line))]).split("\n")
          : [empty]),
      ]),
    ),
  ].join("\n\n");
}
