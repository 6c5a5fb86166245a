/** What a reader should see of a result tree, and in which order. The terminal and Markdown lay out the same outline. */
import { blocks, result, type Result, type Status } from "../core/base/result.ts";
import { isGateResult, onlyApprovalsBlock, type GateResult } from "../core/gate/gate-result.ts";
import { EXAM } from "../core/gate/proof/exam-findings.ts";

export interface Section {
  title: string;
  /** Plain sentences, or subtrees with their marks. */
  entries: (string | Result)[];
  /** The lines of a unified diff, to show below them. */
  diff?: readonly string[];
}

export interface Outline {
  title: string;
  sections: Section[];
  /** One line each, after the sections. */
  checks: Result[];
}

const VERDICTS: Record<Status, string> = {
  pass: "Passed",
  skipped: "Nothing to check",
  fail: "Refused",
  inconclusive: "Not proven",
  error: "Could not evaluate",
};

/** Renders the verdict and its reason as one line of plain text. */
export function renderTitle(result: Result): string {
  return `${onlyApprovalsBlock(result) ? "Waiting for approval" : VERDICTS[result.status]}: ${result.reason}`;
}

export function outlineOf(result: Result): Outline {
  const title = renderTitle(result);
  if (!isGateResult(result)) {
    const own = result.hint ?? result.quote ?? result.diagnostics?.length;
    return { title, sections: [{ title: "", entries: own ? [result] : result.children }], checks: [] };
  }
  if (result.kind === "unrelated") return { title, sections: [], checks: [] };
  const sections = gateSections(result).filter(({ entries }) => entries.length > 0);
  return { title, sections, checks: result.children };
}

function gateSections(gate: GateResult): Section[] {
  const check = (id: string): Result | undefined => gate.children.find((each) => each.id === id);
  const corpus = check("preserves")?.children.find(({ id }) => id === "corpus");
  const exams = check("transfer")?.children.filter(({ id }) => id === EXAM) ?? [];
  const excused = corpus?.children.filter(({ id }) => id === "right-stop") ?? [];
  const pastCalls = corpus && {
    ...corpus,
    children: corpus.children.filter((each) => !excused.includes(each)),
  };
  const approvals = gate.kind === "adoption" ? undefined : check("approvals");
  const wayBack = check("rollback")?.children.filter(({ status, warning }) => status === "pass" && !warning);
  const toRead =
    check("permissions")?.children.filter(({ status, warning }) => warning && !blocks(status)) ?? [];

  // Each finding appears once: a check that has a section of its own is left out of the others.
  const findings = gate.children.filter((each) => each !== approvals);
  const pick = (wanted: (node: Result) => boolean, nodes: Result[]): Result[] =>
    nodes.flatMap((node) => {
      if (node === corpus || exams.includes(node) || toRead.includes(node)) return [];
      const children = pick(wanted, node.children);
      return children.length > 0 || (wanted(node) && node.children.length === 0)
        ? [{ ...node, children }]
        : [];
    });
  const underCheck = (wanted: (node: Result) => boolean): Result[] =>
    pick(wanted, findings).flatMap((each) =>
      (each.children.length > 0 ? each.children : [each]).map((node) => ({
        ...node,
        reason: `${each.id}: ${node.reason}`,
      })),
    );

  return [
    { title: "To fix", entries: underCheck(({ status }) => blocks(status)) },
    { title: "What agents will load", entries: toRead },
    { title: "What changes", entries: gate.changes },
    {
      title: "Which projects it reaches",
      entries: gate.reaches.map(({ reason, warning }) =>
        warning ? result("reach", "pass", reason, { warning }) : reason,
      ),
    },
    ...gate.diffs.map(({ title, summary, lines }) => ({ title, entries: [summary], diff: lines })),
    { title: "What may loosen", entries: gate.loosens },
    { title: "Exam", entries: exams },
    { title: "Past calls", entries: pastCalls ? [pastCalls] : [] },
    { title: "Stops that the author calls right", entries: excused },
    { title: "Approval", entries: approvals ? [approvals] : [] },
    { title: "The way back", entries: wayBack?.map(({ reason }) => reason) ?? [] },
    { title: "Warnings", entries: underCheck(({ status, warning }) => warning === true && !blocks(status)) },
  ];
}

/** Tells whether a finding's reason only introduces its quote, so that the two share a line. */
export function leadsIntoQuote({ reason, quote }: Result): boolean {
  return quote !== undefined && reason.endsWith(":");
}

/** Returns at most `limit` entries, preferring those that block, and how many were left out. */
export function firstOf<T extends string | Result>(entries: readonly T[], limit: number): [T[], number] {
  if (entries.length <= limit) return [[...entries], 0];
  const urgent = (entry: T): number => Number(typeof entry !== "string" && blocks(entry.status));
  return [entries.toSorted((a, b) => urgent(b) - urgent(a)).slice(0, limit), entries.length - limit];
}
