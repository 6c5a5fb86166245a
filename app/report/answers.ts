/** What thymus writes in reply to a form, a comment or a click. Every answer ends with what to do next. */
import { blocks } from "../core/base/result.ts";
import { count, series } from "../core/base/words.ts";
import { describeRollout } from "../core/changes/describe.ts";
import type { GateResult } from "../core/gate/gate-result.ts";
import { type Account, approvalComment } from "../core/gate/pull-request.ts";
import type { Control } from "../core/records/snapshot.ts";
import type { WebRequest, Wish } from "../core/requests/request.ts";
import { markdownCode, markdownText } from "./markdown-text.ts";

const MAX_CONTROLS = 40;

const COMMANDS = [
  ["/thymus pause CONTROL[/RULE] --for 4h --reason TEXT", "Proposes to switch it off for up to 24 hours"],
  [
    "/thymus rollback [CONTROL] [--to STAGE]",
    "Proposes to undo its latest change, or only to lower its stage",
  ],
  ["/thymus promote [CONTROL] [--to STAGE]", "Proposes its next stage, if the evidence allows it"],
  ["/thymus record", "On an issue from the incident form: proposes the incident and its fix"],
  ["/thymus check", "On a pull request: judges it again"],
  ["/thymus help", "Shows this"],
] as const;

/** Hints are written for a terminal. Most of their steps can be taken from the page. */
const IN_BROWSER: [RegExp, string][] = [
  [/\b(run|use) "thymus (rollback|promote) /g, 'comment "/thymus $2 '],
  [/"thymus promote /g, 'The comment "/thymus promote '],
  [/"thymus status" lists/g, 'The comment "/thymus help" lists'],
  [/\b(use|with) "thymus edit [^"]*"/g, "in a pull request that edits its file"],
];

export const SECRET_WARNING =
  "**What you pasted looks like it holds a secret.** thymus copied none of it, but the issue has published it. " +
  "Revoke it, then edit it out and delete that revision from the issue's history.";

/** Renders a reason and its next step. Either may quote what was typed. */
export function renderProblem({ message, hint }: { message: string; hint: string }): string {
  const step = IN_BROWSER.reduce((text, [from, to]) => text.replace(from, to), hint);
  return `${markdownText(message)}\n\n${markdownText(step)}`;
}

/** Renders a failure that is not the person's doing. */
export function renderFailure(problem: { message: string; hint: string }, { verb }: Wish): string {
  return `${renderProblem(problem)}\n\nUnless another answer follows, ask again with ${markdownCode(`/thymus ${verb}`)}.`;
}

export function renderNoAccess({ verb }: Wish): string {
  return verb === "record"
    ? "Thank you for the report. Only someone with write access can have thymus open a pull request.\n\n" +
        "If that is you, read the report and comment `/thymus record`. You then count as its author."
    : "Only someone with write access to this repository can use thymus here. Ask a maintainer to.";
}

export function renderHelp(controls: readonly Control[], formUrl: string, mistake?: string): string {
  const rows = controls
    .slice(0, MAX_CONTROLS)
    .map(
      ({ key, kind, record }) =>
        `- ${markdownCode(key)}: ${markdownText(describeRollout(record.rollout, kind))}`,
    );
  if (controls.length > MAX_CONTROLS) rows.push(`- and ${count(controls.length - MAX_CONTROLS, "other")}`);
  return [
    `${mistake ? `${markdownText(mistake)} ` : ""}Begin a comment with one of these:`,
    [
      "| Comment | Effect |",
      "| --- | --- |",
      ...COMMANDS.map(([form, what]) => `| \`${form}\` | ${what} |`),
    ].join("\n"),
    "On a merged pull request, or on the issue that it fixed, the control can be left out. " +
      "Whoever asks for a pull request counts as its author.",
    `To report what an agent did, [file an incident](${formUrl}).`,
    ...(rows.length > 0 ? ["The default branch has these controls:", rows.join("\n")] : []),
  ].join("\n\n");
}

export interface Opening {
  number: number;
  subject: string;
  /** It was open before this request. */
  existed: boolean;
  authors: readonly Account[];
  /** The gate's verdict on it, without approvals. */
  gate: GateResult;
  solo: boolean;
}

/** Renders the answer that points to a pull request. `notes` are Markdown. */
export function renderOpened(opening: Opening, notes: readonly string[] = []): string {
  const { number, subject, existed } = opening;
  if (existed) {
    return `#${number} is already open for this. Review and merge it, or close it and ask again.`;
  }
  return [`Opened #${number}: ${markdownText(subject)}.`, ...notes, nextStepOf(opening)].join("\n\n");
}

function nextStepOf({ gate, solo, authors }: Opening): string {
  if (blocks(gate.status)) {
    return `Its check does not pass yet. ${markdownText(gate.reason)} Open the check to see what to correct.`;
  }
  if (solo) return `Read it, comment ${markdownCode(approvalComment(gate.digest))} on it, and merge it.`;
  const { reason: needs = "", quote } = gate.children.find(({ id }) => id === "approvals") ?? {};
  if (quote !== undefined)
    return `${markdownText(needs)} If you are on call, approve it yourself, with a review or the comment ${markdownCode(quote)}. Then merge it.`;
  const step = `${markdownText(needs)} ${authorship(authors)}, so ask someone else to approve it. Then merge it.`;
  const named: string[] = needs.match(/(?<=@)[\w-]+/g) ?? [];
  return authors.some(({ login }) => named.includes(login.toLowerCase()))
    ? `${step} If nobody else holds that role, close it, and have another person file or ask in your place.`
    : step;
}

function authorship(authors: readonly Account[]): string {
  const names = series(authors.map(({ login }) => `@${login}`));
  return `${names} ${authors.length > 1 ? "count as its authors" : "counts as its author"}`;
}

/** Renders a requested pull request's description. `paragraphs` are Markdown. */
export function renderRequestedBody(
  paragraphs: readonly string[],
  { thread }: WebRequest,
  authors: readonly Account[],
): string {
  const credit = `Asked for in #${thread.number}. ${authorship(authors)}, whatever this description says.`;
  return [...paragraphs, "---", credit].join("\n\n");
}
