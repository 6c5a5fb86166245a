/** The report as a person reads it, in a terminal or on a page. */
import { describeTime } from "../../core/base/time.ts";
import { count } from "../../core/base/words.ts";
import { describeShare } from "../../core/changes/describe.ts";
import type {
  ComplianceReport,
  ControlInForce,
  ProjectReport,
  BroughtBy,
} from "../../core/compliance/report.ts";
import { describePaths } from "../../core/gate/passage.ts";
import { kindOfKey } from "../../core/records/control-key.ts";

export interface ReportTable {
  title: string;
  note?: string;
  columns: string[];
  rows: string[][];
  /** Said in place of no rows. */
  empty: string;
}

export function describePeriod({ since, at }: ComplianceReport): string {
  return `Controls as they stood at ${describeTime(at)}, and events ${since ? `from ${describeTime(since)}` : "from the start"} until then.`;
}

export function tablesOf(report: ComplianceReport): ReportTable[] {
  const { unreviewed, exceptions, waivers, overrides } = report;
  const projects = [report, ...report.projects];
  const change = ({ repository, commit, pull_request: pull }: BroughtBy, home = report.project): string =>
    `${repository === home ? "" : `${repository} `}${pull === null ? "" : `#${pull} `}${commit.slice(0, 8)}`;
  const controlsOf = ({ project, commit, extends: source, controls }: ProjectReport): ReportTable => ({
    title: `In force in ${project}`,
    note:
      source || project !== report.project ? `It followed ${source ?? "no central repository"}.` : undefined,
    columns: ["Control", "Version", "Stage", "Changed", "Change", "Approved by"],
    rows: controls.map((each) => [
      each.control,
      each.version,
      stageOf(each),
      each.time.slice(0, 10),
      change(each, project),
      approvalOf(each),
    ]),
    empty: commit === null ? "It did not use thymus yet." : "No control was in force.",
  });
  const unnamed = projects.filter((each) => !each.names_overrides).map(({ project }) => project);
  return [
    ...projects.map(controlsOf),
    {
      title: "Unreviewed changes",
      columns: ["When", "Change", "What", "How"],
      rows: (unreviewed ?? []).map((each) => [
        describeTime(each.time),
        change(each),
        describePaths(each.paths) || "The history",
        each.reason,
      ]),
      empty: unreviewed ? "None was found." : "Unknown without GitHub.",
    },
    {
      title: "Pauses and exceptions",
      columns: ["From", "Until", "What", "Change", "Approved by", "Reason"],
      rows: exceptions.map((each) => [
        describeTime(each.from),
        describeTime(each.until),
        `${each.control}${each.rules ? ` (${each.rules.join(", ")})` : ""} ${each.project ? `excused in ${each.project}` : "paused"}`,
        change(each),
        approvalOf(each),
        each.reason,
      ]),
      empty: "None.",
    },
    {
      title: "Waived canaries",
      columns: ["When", "Control", "Version", "Change", "Approved by", "Reason"],
      rows: waivers.map((each) => [
        describeTime(each.time),
        each.control,
        each.version,
        change(each),
        approvalOf(each),
        each.reason,
      ]),
      empty: "None.",
    },
    {
      title: "Overrides",
      note:
        unnamed.length > 0
          ? `Overrides were only counted in ${unnamed.join(", ")}, where evidence.name_overrides was off.`
          : undefined,
      columns: ["When", "Person", "Repository", "Rule", "Reason"],
      rows: overrides.map((each) => [
        describeTime(each.time),
        each.person,
        each.repository,
        `${each.control}/${each.rule}`,
        each.reason ?? "None given",
      ]),
      empty: "None was recorded by name.",
    },
  ];
}

/** Says that the report is not whole, if so. */
export function describeGaps({ unread }: ComplianceReport): string | undefined {
  return unread.length > 0 ? `This report has ${count(unread.length, "gap")}` : undefined;
}

function stageOf(control: ControlInForce): string {
  return [control.stage, ...limitsOf(control)].join(", ");
}

/** Lists what kept a control from holding everywhere. */
export function limitsOf({ control, scope, excused }: ControlInForce): string[] {
  const { percent = 100, from: _from, until, ...lists } = scope;
  return [
    ...(percent < 100 ? [describeShare(percent, kindOfKey(control))] : []),
    ...Object.entries(lists).map(([key, names]) => `${key} ${[names].flat().join(" ")}`),
    ...(until ? [`until ${until}`] : []),
    ...excused.map(
      ({ rules, until: end }) => `${rules?.join(" ") ?? "all rules"} off until ${describeTime(end)}`,
    ),
  ];
}

function approvalOf({ approvers, gate }: BroughtBy): string {
  if (approvers === null) return "unknown";
  const names = approvers.join(", ") || "nobody";
  const remarks = { passed: "", bypassed: " (UNREVIEWED)", adoption: " (before the gate)" };
  return names + (gate === null ? " (gate unknown)" : remarks[gate]);
}
