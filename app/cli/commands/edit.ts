import path from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { shellQuote } from "../../core/base/words.ts";
import { nextKeyOf } from "../../core/records/control-key.ts";
import { type Cohort, planEdit, planScaffold, setsCohort } from "../../core/rollout/edit.ts";
import { nextNamed, refsOf, requireControl, resolveRef, type RolloutPlan } from "../../core/rollout/plan.ts";
import { planRetirement } from "../../core/rollout/upkeep.ts";
import { day } from "../../core/records/fields.ts";
import type { Edits, Files } from "../../core/records/files.ts";
import { controlPath } from "../../core/records/layout.ts";
import { idsOf, loadCarriedConstraints, releaseCarried } from "../../flows/proposals/carried-records.ts";
import {
  loadCheckoutDraft,
  loadDraftFrom,
  openEditor,
  writeScratchCopy,
} from "../../flows/proposals/draft-control.ts";
import { findMove, forgetMove, type Move, saveMove } from "../../flows/proposals/pending-move.ts";
import { submitBranch } from "../../flows/proposals/propose-change.ts";
import { openRepository } from "../../git/local-repository.ts";
import { plainText } from "../../report/diagnostics.ts";
import { type Context, defineCommand, type Outcome } from "../command.ts";
import { describeKept, outcomeOfProposal } from "../proposed.ts";
import { type Preparing, proposePlan, startPreparing, takingControl } from "../rollout.ts";

interface Options extends Cohort {
  pr: boolean;
  from?: string;
  retire?: boolean;
}

type Planner = (draft: Files) => RolloutPlan | undefined;

export const command = defineCommand<Options, [control: string]>({
  configure(command) {
    takingControl(command)
      .option("--from <path>", "the changed policy's file or skill's folder (default: this checkout's)")
      .option("--percent <n>", "the canary's share of sessions, or for a skill of machines", parsePercent)
      .option(
        "--review-by <date>",
        "when the canary is due for a decision, in place of any last day",
        parseDay,
      )
      .option("--until <date>", "a last day, after which the canary only logs", parseDay)
      .addOption(
        new Option("--retire", "remove the control").conflicts(["from", "percent", "reviewBy", "until"]),
      );
  },
  examples: [
    "thymus edit no-force-push",
    "thymus edit skills/migrate --from ../migrate --no-pr",
    "thymus edit no-force-push --percent 50 --review-by 2026-09-01",
  ],
  async run(context, { pr, from, retire, ...cohort }, name) {
    const preparing = await startPreparing(context, pr);
    const { proposing, base, working } = preparing;
    const { snapshot } = base;
    const ref = resolveRef(name, refsOf(snapshot));
    const { live, newest } = requireControl(snapshot, ref);
    if (retire) {
      const control = nextNamed(snapshot, name, ref) ?? live ?? newest;
      return proposePlan(context, preparing, ref, planRetirement(snapshot, control));
    }

    const planFor: Planner = (draft) => planEdit(snapshot, { ref, draft, cohort, now: context.now });
    if (from !== undefined) {
      const plan = planFor(
        await loadDraftFrom(proposing.root, path.resolve(context.cwd, from), snapshot, newest),
      );
      if (!plan) throw unchanged(ref, `${from} is the same as what ${base.branch} has.`);
      return proposePlan(context, preparing, ref, plan);
    }

    const { draft, touched } = await loadCheckoutDraft(proposing.root, base, working, ref);
    const unfinished = setsCohort(cohort) ? undefined : await findMove(proposing.root, ref);
    if (unfinished?.branch && (await canFinish(preparing, unfinished, touched))) {
      const outcome = outcomeOfProposal(
        await submitBranch(proposing, base, unfinished.branch),
        context.color,
      );
      const text = `Going on with the change of an earlier run. To drop it, delete its branch.\n\n${outcome.text}`;
      const json = { control: ref, ...outcome.json };
      return finishMove(preparing, ref, unfinished, { ...outcome, json, text });
    }
    const plan = planFor(draft);
    if (!plan && setsCohort(cohort)) throw unchanged(ref, "That is its cohort already.");
    if (!plan)
      return context.interactive
        ? inEditor(context, preparing, ref, planFor)
        : scaffold(context, preparing, ref);
    const constraints = await loadCarriedConstraints(proposing.root, base, working, ref);
    const edits: Edits = new Map([...constraints, ...plan.edits]);
    const outcome = await proposePlan(context, preparing, ref, { ...plan, edits });
    // A change that the gate refuses stays where the person can go on with it.
    if (outcome.exit === 1) return { ...outcome, json: { ...outcome.json, moved: [] } };
    const move = {
      files: { ...idsOf(constraints), ...touched },
      branch: outcome.json.branch,
      base: base.commit,
    };
    await saveMove(proposing.root, ref, move);
    return finishMove(preparing, ref, move, outcome);
  },
});

/** Tells whether the move's branch is still there, and still wanted, and the checkout has no change that it lacks. */
async function canFinish(
  { proposing, base }: Preparing,
  move: Move,
  touched: Move["files"],
): Promise<boolean> {
  const left = Object.entries(touched);
  const isCovered =
    left.length > 0 ? left.every(([name, oid]) => move.files[name] === oid) : move.base === base.commit;
  return (
    isCovered && (await openRepository(proposing.root).resolve(`refs/heads/${move.branch}`)) !== undefined
  );
}

async function finishMove(
  { proposing: { root }, working }: Preparing,
  ref: string,
  { files }: Move,
  outcome: Outcome & { json: object },
): Promise<Outcome> {
  const { moved, kept } = await releaseCarried(root, working, files);
  // The pull request is still to be opened, and the checkout no longer shows what for.
  if (outcome.exit !== 2) await forgetMove(root, ref);
  const note = moved.length > 0 ? ["Your change moved from this checkout to that branch."] : [];
  const text = [outcome.text, ...note, ...describeKept(kept)].join("\n");
  return { ...outcome, json: { ...outcome.json, moved }, text };
}

async function inEditor(
  context: Context,
  preparing: Preparing,
  ref: string,
  planFor: Planner,
): Promise<Outcome> {
  const { snapshot } = preparing.base;
  const { newest } = requireControl(snapshot, ref);
  const { copy, discard } = writeScratchCopy(snapshot, newest);
  let worthKeeping = true;
  try {
    await openEditor(preparing.proposing.root, newest.kind === "skill" ? path.join(copy, "SKILL.md") : copy);
    const plan = planFor(await loadDraftFrom(preparing.proposing.root, copy, snapshot, newest));
    worthKeeping = plan !== undefined;
    if (!plan) throw unchanged(ref, "Nothing was proposed.");
    const outcome = await proposePlan(context, preparing, ref, plan);
    worthKeeping = outcome.exit === 1;
    return outcome;
  } finally {
    if (!worthKeeping) discard();
    else
      context.notify(
        plainText(`Your draft is kept. Fix it, then run: thymus edit ${ref} --from ${shellQuote(copy)}`),
      );
  }
}

/** With nothing to propose and nobody to ask, the next version is laid out on a branch that is never pushed. */
async function scaffold(context: Context, preparing: Preparing, ref: string): Promise<Outcome> {
  const { snapshot } = preparing.base;
  const { newest } = requireControl(snapshot, ref);
  const plan = planScaffold(snapshot, ref, context.now);
  if (!plan) throw unchanged(ref, `Change ${newest.path} and run this again, or give --from.`);
  const local = { ...preparing, proposing: { ...preparing.proposing, publish: false } };
  const outcome = await proposePlan(context, local, ref, plan);
  const file = controlPath({ kind: newest.kind, key: nextKeyOf(ref) });
  const note = `The next version does what the live one does, so nothing was pushed. Switch to that branch, change ${file}, and run this again.`;
  return { ...outcome, text: `${outcome.text}\n${plainText(note)}` };
}

function unchanged(ref: string, hint: string): ThymusError {
  return new ThymusError(`${ref} is unchanged.`, hint);
}

function parsePercent(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= 100) return Number(text);
  throw new InvalidArgumentError("Write a number from 0 to 100.");
}

function parseDay(text: string): string {
  if (day.safeParse(text).success) return text;
  throw new InvalidArgumentError("Write a date as YYYY-MM-DD.");
}
