/** The report as one sheet. `record` says what a row is, so a filter gives each of the report's lists. */
import { stringify } from "csv-stringify/sync";
import type { ComplianceReport, BroughtBy } from "../../core/compliance/report.ts";
import { line } from "../terminal.ts";
import { describePeriod, limitsOf } from "./tables.ts";

const COLUMNS = [
  ...[
    "record",
    "project",
    "control",
    "rules",
    "version",
    "stage",
    "time",
    "until",
    "person",
    "reason",
    "detail",
  ],
  ...["repository", "commit", "pull_request", "approvers", "gate"],
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], string | null | undefined>>;

export function renderComplianceCsv(report: ComplianceReport): string {
  const projects = [report, ...report.projects];
  const rows: Row[] = [
    {
      record: "report",
      project: report.project,
      time: report.since,
      until: report.at,
      detail: describePeriod(report),
    },
    ...report.unread.map(({ repository, reason }) => ({ record: "unread", project: repository, reason })),
    ...projects.map(({ project, commit, extends: source, names_overrides: named }) => ({
      record: "project",
      project,
      commit,
      detail: `It followed ${source ?? "no central repository"}. Overrides were ${named ? "named" : "only counted"}.`,
    })),
    ...projects.flatMap(({ project, controls }) =>
      controls.map((each) => ({
        ...each,
        ...cellsOf(each),
        record: "control",
        project,
        detail: limitsOf(each).join(", "),
      })),
    ),
    ...(report.unreviewed ?? []).map((each) => ({
      ...each,
      ...cellsOf(each),
      record: "unreviewed",
      project: each.repository,
      person: each.by,
      detail: each.paths.join(", "),
    })),
    ...report.exceptions.map((each) => ({
      ...each,
      ...cellsOf(each),
      record: each.kind,
      project: each.project ?? each.repository,
      rules: each.rules?.join(", "),
      time: each.from,
      person: each.owner,
      detail: each.exception,
    })),
    ...report.waivers.map((each) => ({
      ...each,
      ...cellsOf(each),
      record: "waiver",
      project: each.repository,
    })),
    ...report.overrides.map((each) => ({
      ...each,
      record: each.how,
      project: each.repository,
      rules: each.rule,
      detail: each.event,
    })),
  ];
  const cells = rows.map((row) => COLUMNS.map((column) => asText(row[column] ?? "")));
  return stringify([COLUMNS, ...cells], {
    bom: true,
    quoted: true,
    escape_formulas: true,
    record_delimiter: "windows",
  });
}

function cellsOf({
  pull_request: pull,
  approvers,
  gate,
}: BroughtBy): Record<"pull_request" | "approvers" | "gate", string> {
  return {
    pull_request: String(pull ?? ""),
    approvers: approvers?.join(", ") ?? "unknown",
    gate: gate ?? "unknown",
  };
}

/** Where a spreadsheet splits at semicolons or tabs, what follows one begins a cell, so it is escaped as a cell's start is. */
function asText(text: string): string {
  return line(text)
    .trim()
    .replace(/(?<=[;\t])(?=[\s"]*[=+\-@])/g, "'");
}
