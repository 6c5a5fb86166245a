/** Takes an incident or a sentence through its draft to a pull request, and says how that went. */
import { confirm } from "@clack/prompts";
import { ThymusError } from "../../core/base/errors.ts";
import { type Declined, isDeclined } from "../../core/drafting/answer.ts";
import { renderBrief } from "../../core/drafting/briefs/brief.ts";
import type { FixPlan } from "../../core/drafting/fix.ts";
import { couldUseRule } from "../../core/drafting/written-fix.ts";
import type { Edits } from "../../core/records/files.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { tryPolicy } from "../../flows/enforcement/try-policy.ts";
import { releaseCarried } from "../../flows/proposals/carried-records.ts";
import { loadPastStops, withRightStops } from "../../flows/proposals/past-stops.ts";
import { findMove, forgetMove } from "../../flows/proposals/pending-move.ts";
import { type DraftSource, findAssignment, planDraft } from "../../flows/proposals/plan-draft.ts";
import { type Proposing, submitBranch } from "../../flows/proposals/propose-change.ts";
import { type Matter, submitFix } from "../../flows/proposals/propose-fix.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { findClone } from "../../machine/clone.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderFiles } from "../../report/redaction.ts";
import type { Context, Outcome } from "../command.ts";
import { isPerson } from "../person.ts";
import { answered } from "../prompts/answered.ts";
import { describeKept, outcomeOfProposal } from "../proposed.ts";
import { asksForDraft, draftSourceOf, loadGiven, offerAgent, type ProposeOptions } from "./options.ts";
import { askRightStops, describePastStops } from "./past-stops.ts";
import { nextStepOf, summariseRule } from "./summary.ts";

const TRY_HOURS = 8;
const ANSWERS = { no_control_needed: "No control is needed.", person_must_decide: "A person must decide." };

interface Job {
  context: Context;
  options: ProposeOptions;
  proposing: Proposing;
  working: Snapshot;
  matter: Matter;
}

type Answered = Outcome & { json: object };

/** Proposes a control for the matter that `load` finds. `ready` is a draft to use where the options ask for none. */
export async function runProposal(
  context: Context,
  options: ProposeOptions,
  load: (proposing: Proposing, working: Snapshot) => Promise<Matter>,
  ready?: DraftSource,
): Promise<Outcome> {
  const { root, snapshot: working } = loadWorkingSnapshot(options.checkout ?? context.cwd);
  const publish = options.pr && !options.dryRun && !options.brief;
  const proposing = { root, env: context.env, now: context.now, publish };
  const matter = await load(proposing, working);
  const outcome = await answer({ context, options, proposing, working, matter }, ready);
  const incident_id = matter.filed?.record.incident_id ?? null;
  return { ...outcome, json: { incident_id, answer: "fix", branch: null, ...outcome.json } };
}

async function answer(job: Job, ready: DraftSource | undefined): Promise<Answered> {
  const { options, matter } = job;
  if (options.brief) {
    const assignment = findAssignment(matter);
    if (isDeclined(assignment)) return outcomeOfDeclined(assignment);
    const brief = renderBrief(options.brief, assignment);
    return {
      exit: 0,
      json: { answer: "brief", role: options.brief, brief },
      text: plainText(brief.trimEnd()),
    };
  }
  const resumed = await resume(job);
  if (resumed) return resumed;
  const plan = await draft(job, asksForDraft(options) ? undefined : ready);
  return isDeclined(plan) ? outcomeOfDeclined(plan) : submit(job, plan);
}

function outcomeOfDeclined(declined: Declined): Answered {
  const { answer, reason, hint, skeleton } = declined;
  const text = plainText(`${ANSWERS[answer]} ${reason}\n${hint}\n\n${skeleton ?? ""}`.trimEnd());
  return { exit: answer === "no_control_needed" ? 0 : 1, json: declined, text };
}

/** Goes on with the branch of an earlier run, which may have been interrupted, or still need its pull request. */
async function resume({ context, options, proposing, working, matter }: Job): Promise<Answered | undefined> {
  if (!matter.earlier) return undefined;
  const { root } = proposing;
  const id = matter.filed.record.incident_id;
  const interrupted = await findMove(root, id);
  if (!interrupted && asksForDraft(options)) return undefined;
  const files = options.dryRun ? undefined : interrupted?.files;
  const { moved, kept } = await releaseCarried(root, working, files ?? {});
  const outcome = outcomeOfProposal(
    await submitBranch(proposing, matter.base, matter.earlier.branch),
    context.color,
  );
  if (files) await forgetMove(root, id);
  return {
    ...outcome,
    json: { ...outcome.json, moved },
    text: [outcome.text, ...describeKept(kept)].join("\n"),
  };
}

async function draft(
  { context, options, matter }: Job,
  ready: DraftSource | undefined,
): Promise<FixPlan | Declined> {
  const given = {
    exam: options.exam === undefined ? undefined : loadGiven(context, options.exam),
    now: context.now,
  };
  const source = ready ?? draftSourceOf(context, options, matter);
  const plan = await planDraft(matter, source, given);
  if (!isDeclined(plan) || !context.interactive || !("guidance" in source)) return plan;
  const couldHelp = !matter.filed || couldUseRule(matter.snapshot, matter.filed);
  const agent = couldHelp ? await offerAgent(context, plan.reason) : undefined;
  return agent ? planDraft(matter, draftSourceOf(context, { ...options, with: agent }, matter), given) : plan;
}

async function submit(job: Job, draft: FixPlan): Promise<Answered> {
  const { context, options, proposing, working, matter } = job;
  const { color, interactive } = context;
  context.progress("Replaying past sessions…");
  const past = draft.loosens ? undefined : loadPastStops(proposing, matter.snapshot, draft);
  context.progress("");
  const shown = [describeFix(matter, draft), ...(past ? ["", ...describePastStops(past)] : [])].join("\n");
  const rule = summariseRule(matter, draft);
  const jsonOf = ({ fixes, notes, controls }: FixPlan): object => ({
    fixes,
    notes,
    files: Object.fromEntries(controls),
    replayed: past ?? null,
  });
  if (options.dryRun) {
    const text = `${shown}\n\n${rule}\nNext: run this again without --dry-run`;
    return { exit: 0, json: jsonOf(draft), text };
  }
  let plan = draft;
  if (interactive) {
    context.notify(`${shown}\n\n${rule}\n`);
    if (past && isPerson(context))
      plan = withRightStops(matter.snapshot, draft, await askRightStops(past.corpus.stops));
    const where = `Commit this on ${matter.earlier?.branch ?? "a new branch"}`;
    const message = options.pr ? `${where} and open its pull request?` : `${where}?`;
    if (!(await answered(confirm({ message })))) throw new ThymusError("Cancelled.", "Nothing was changed.");
  }
  context.progress("Running the gate…");
  const { moved, kept, ...proposed } = await submitFix(proposing, working, matter, plan);
  context.progress("");
  const outcome = outcomeOfProposal(proposed, color);
  const after = [
    ...(moved.length > 0
      ? ["The incident's files moved to that branch, and come back when it is merged."]
      : []),
    ...describeKept(kept),
  ];
  const trying = outcome.exit === 1 ? [] : await offerTry(context, plan, proposed.branch);
  const text = [
    ...(interactive ? [] : [shown, ""]),
    outcome.text,
    ...after.map(plainText),
    "",
    rule,
    nextStepOf(proposed),
    ...trying.map(plainText),
  ];
  return { exit: outcome.exit, json: { ...jsonOf(plan), ...outcome.json, moved }, text: text.join("\n") };
}

/** Shows every file of the commit, the incident and its trace included. */
function describeFix({ carried }: Matter, plan: FixPlan): string {
  const files: Edits = new Map([...carried, ...plan.edits]);
  return plainText([renderFiles(files), ...plan.notes].join("\n").trimEnd());
}

/** A try can only tighten, so an exception has none. */
async function offerTry(
  { cwd, env, now, interactive }: Context,
  plan: FixPlan,
  branch: string,
): Promise<string[]> {
  const [control] = plan.controls;
  if (!control || plan.loosens || !findClone(env, cwd)) return [];
  const [path, text] = control;
  if (!interactive) return [`To enforce it here at once: thymus try <(git show ${branch}:${path})`];
  // The proposal is made by now, so a cancelled prompt only means no.
  const wanted = await confirm({
    message: `Enforce it on this machine for ${TRY_HOURS} hours, while it is reviewed?`,
  });
  if (wanted !== true) return [];
  const { id } = await tryPolicy({ cwd, env, now, path, text, forMs: TRY_HOURS * 3_600_000 });
  return [`${id} is enforced here for ${TRY_HOURS} hours.`];
}
