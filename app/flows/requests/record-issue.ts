/** From an issue that was filed with the form to a pull request with its incident, and a fix where one can be drafted. */
import { instructionPaths, instructionsIn } from "../../agents/instructions.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { blocks } from "../../core/base/result.ts";
import { type Declined, isDeclined, personMustDecide } from "../../core/drafting/answer.ts";
import { type FixPlan, planFix } from "../../core/drafting/fix.ts";
import { withChanges } from "../../core/drafting/with-changes.ts";
import type { GateResult } from "../../core/gate/gate-result.ts";
import { type Edits } from "../../core/records/files.ts";
import { requireReadable } from "../../core/records/min-version.ts";
import { withEnforcedCentral } from "../../core/replay/in-force.ts";
import {
  type FiledIncident,
  incidentOfIssue,
  planFiledIncident,
} from "../../core/requests/filed-incident.ts";
import {
  type FiledForm,
  isIncidentForm,
  parseIncidentForm,
  TRY_AGAIN,
} from "../../core/requests/issue-form.ts";
import type { RecordWish } from "../../core/requests/request.ts";
import { renderOpened, renderProblem } from "../../report/answers.ts";
import { markdownCode, markdownText } from "../../report/markdown-text.ts";
import { rehearse } from "../gate/rehearse.ts";
import { type RequestAnswer, type Asked, ensureRequested } from "./propose-requested.ts";

interface Drafted {
  fix: FixPlan;
  /** The incident's and the fix's. */
  edits: Edits;
  gate: GateResult;
}

const BY_HAND =
  'To fix it, add a policy that names the incident in "origin.incident_ids", or list a test, schema or document under its "fixes". Do that in the pull request, or later.';

export async function recordIssue(asked: Asked, { issue }: RecordWish): Promise<RequestAnswer> {
  const { request, snapshot } = asked;
  const { number, isPullRequest } = request.thread;
  if (isPullRequest || !isIncidentForm(issue.body)) {
    throw new ThymusError(
      "This was not filed with the incident form.",
      'The comment "/thymus help" links to it.',
    );
  }
  const known = incidentOfIssue(snapshot, number);
  if (known) {
    throw new ThymusError(
      `This is on record as ${known.incident_id}, which is ${known.status}.`,
      "If it has happened again, file a new issue.",
    );
  }
  requireReadable(snapshot.config, {
    what: "an incident from the form",
    since: "0.2.0",
    again: 'comment "/thymus record"',
  });
  const form = parseIncidentForm(issue.body, asked.name.repo);
  const source = {
    number,
    filed: issue.filed,
    instructions: instructionsIn(await asked.repository.readFiles(asked.tip, instructionPaths())),
  };
  const incident = planFiledIncident(withEnforcedCentral(snapshot), form, source);
  const draft = await draftFix(asked, form, incident);

  const { id, isRecurrence } = incident;
  const recorded = isRecurrence ? `a recurrence of ${id}` : id;
  const told = [
    `Records ${markdownText(recorded)}: ${markdownCode(incident.observed)}`,
    `Expected: ${markdownText(form.expected)}`,
  ];
  const { subject, edits, gate, notes, description } = isDeclined(draft)
    ? {
        subject: `Record ${recorded}`,
        edits: incident.edits,
        gate: await rehearse(asked, incident.edits),
        notes: [renderProblem({ message: `It holds no fix. ${draft.reason}`, hint: draft.hint })],
        description: [renderProblem({ message: `No fix was drafted. ${draft.reason}`, hint: draft.hint })],
      }
    : {
        ...draft,
        subject: draft.fix.subject,
        notes: [
          `It records ${markdownText(recorded)}, with a drafted fix. Check that it says what you meant:`,
          draft.gate.changes.map((change) => `- ${markdownText(change)}`).join("\n"),
        ],
        description: [...draft.fix.body.split("\n\n").map(markdownText), `Closes #${number}.`],
      };
  const { sender } = request;
  const { reporter } = issue;
  const opening = await ensureRequested(asked, {
    plan: { name: `issue-${number}`, subject, body: `Records ${recorded}, from issue ${number}.`, edits },
    description: [...told, ...description],
    authors: reporter && !reporter.bot && reporter.id !== sender.id ? [sender, reporter] : [sender],
    gate,
    reuse: "any",
  });
  return { text: renderOpened(opening, notes), opened: opening.existed ? undefined : opening.number };
}

/** Drafts the fix, and keeps it only if the gate would pass it. */
async function draftFix(asked: Asked, form: FiledForm, incident: FiledIncident): Promise<Drafted | Declined> {
  if (form.calls.length === 0) {
    return personMustDecide(
      "A rule is drafted only from the call itself: the exact command, path or URL, with its kind.",
      `To give that, close the pull request. ${TRY_AGAIN} ${BY_HAND}`,
    );
  }
  const recorded = withChanges(asked.snapshot, incident.edits);
  const filed = recorded.incidents.get(incident.id);
  if (!filed) throw new Error(`${incident.id} was written, and cannot be read.`);
  const fix = planFix(withEnforcedCentral(recorded), filed, asked.now);
  if (isDeclined(fix)) return fix.answer === "no_control_needed" ? fix : { ...fix, hint: BY_HAND };
  const edits = new Map([...incident.edits, ...fix.edits]);
  const gate = await rehearse(asked, edits);
  if (!blocks(gate.status)) return { fix, edits, gate };
  return personMustDecide(`The gate would refuse the one that thymus drafts. ${gate.reason}`, BY_HAND);
}
