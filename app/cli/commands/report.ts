import path from "node:path";
import { parsePeriod } from "../../core/compliance/period.ts";
import { changeUserFile } from "../../disk/user-file.ts";
import { loadCompliance } from "../../flows/compliance/compliance.ts";
import { renderComplianceCsv } from "../../report/compliance/csv.ts";
import { renderCompliancePage } from "../../report/compliance/page.ts";
import { renderCompliance } from "../../report/compliance/text.ts";
import { line } from "../../report/terminal.ts";
import { defineCommand } from "../command.ts";

interface Options {
  at?: string;
  since?: string;
  csv?: string;
  html?: string;
  offline?: boolean;
}

export const command = defineCommand<Options>({
  configure: (report) =>
    report
      .option("--at <date>", "the day (UTC) or time whose controls are listed; default: now")
      .option("--since <date>", "list events from this day or time on; default: all")
      .option("--csv <file>", "write the report for a spreadsheet")
      .option("--html <file>", "write the report as one page")
      .option("--offline", "use what was last fetched, and ask GitHub nothing"),
  examples: [
    "thymus report --at 2026-06-30",
    "thymus report --since 2026-04-01 --at 2026-06-30 --csv q2.csv",
  ],
  async run(context, { csv, html, offline = false, ...dates }) {
    const report = await loadCompliance({ ...context, offline, period: parsePeriod(dates, context.now) });
    const written = [
      ...(csv === undefined ? [] : [write(path.resolve(context.cwd, csv), renderComplianceCsv(report))]),
      ...(html === undefined ? [] : [write(path.resolve(context.cwd, html), renderCompliancePage(report))]),
    ];
    const lines = [
      ...report.unread.map(({ repository, reason }) => `warning: ${repository}: ${reason}`),
      ...written,
    ];
    return {
      exit: 0,
      json: report,
      text: written.length > 0 ? lines.map(line).join("\n") : renderCompliance(report, context),
    };
  },
});

function write(file: string, text: string): string {
  changeUserFile(file, () => text);
  return `Wrote ${file}.`;
}
