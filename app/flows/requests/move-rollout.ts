/** `/thymus rollback` and `/thymus promote`. */
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { series } from "../../core/base/words.ts";
import { classifyPath } from "../../core/records/layout.ts";
import { fixersOf } from "../../core/records/links.ts";
import { incidentOfIssue } from "../../core/requests/filed-incident.ts";
import type { RolloutWish } from "../../core/requests/request.ts";
import { refsOf, resolveRef, type RolloutPlan } from "../../core/rollout/plan.ts";
import { planPromotion } from "../../core/rollout/promotion.ts";
import { loadMergedPaths } from "../../github/threads.ts";
import { renderOpened } from "../../report/answers.ts";
import { markdownText } from "../../report/markdown-text.ts";
import { rehearse } from "../gate/rehearse.ts";
import { loadRollback } from "../history/load-rollback.ts";
import { type RequestAnswer, type Asked, ensureRequested, requirePassing } from "./propose-requested.ts";

/** Each costs a few requests to GitHub. */
const MAX_REVISIONS = 100;

export async function moveRollout(asked: Asked, wish: RolloutWish): Promise<RequestAnswer> {
  const plan = await planMove(asked, wish, wish.control ?? (await findControlOfThread(asked, wish)));
  const gate = await rehearse(asked, plan.edits);
  // A rollback is opened whatever the gate says: people are being blocked, and it can be corrected there.
  if (wish.verb === "promote") requirePassing(gate, "promotion");
  const description = plan.body.split("\n").map(markdownText);
  const authors = [asked.request.sender];
  const opening = await ensureRequested(asked, { plan, description, authors, gate, reuse: "same" });
  return { text: renderOpened(opening, description), opened: opening.existed ? undefined : opening.number };
}

async function planMove(asked: Asked, { verb, to }: RolloutWish, name: string): Promise<RolloutPlan> {
  const { snapshot, now } = asked;
  if (verb === "promote") return planPromotion(snapshot, resolveRef(name, refsOf(snapshot)), now, to);
  return (await loadRollback(asked, { name, to, limit: MAX_REVISIONS })).plan;
}

async function findControlOfThread(asked: Asked, wish: RolloutWish): Promise<string> {
  const { thread } = asked.request;
  const incident = incidentOfIssue(asked.snapshot, thread.number);
  const fixers = incident ? fixersOf(asked.snapshot, incident).map(({ ref }) => ref) : [];
  const refs = unique(thread.isPullRequest ? await loadMergedControls(asked, wish) : fixers);
  const [only, ...others] = refs;
  if (only !== undefined && others.length === 0) return only;
  if (only !== undefined) {
    const message = `This is about several controls: ${series(refs.slice(0, 20))}.`;
    throw new ThymusError(message, `Name one, as in "/thymus ${wish.verb} ${only}".`);
  }
  throw new ThymusError(
    thread.isPullRequest ? "This pull request changed no control." : "No control fixes this issue.",
    `Comment "/thymus ${wish.verb} CONTROL". The comment "/thymus help" lists the controls.`,
  );
}

async function loadMergedControls(asked: Asked, { verb, head }: RolloutWish): Promise<string[]> {
  const { number } = asked.request.thread;
  const paths = await loadMergedPaths(asked, number);
  if (!paths) {
    throw new ThymusError(
      "This pull request is not merged, so nothing of it is in force.",
      `Ask again once it is. For a control that the default branch has, comment "/thymus ${verb} CONTROL".`,
    );
  }
  if (head !== undefined && head !== (await asked.forge.pullRequest(number)).head.sha) {
    throw new ThymusError(
      "That button is on the check of a commit that was not the one merged.",
      `Comment "/thymus ${verb}" to act on what was.`,
    );
  }
  return paths.map(classifyPath).flatMap((each) => (each.kind === "control" ? each.control.ref : []));
}
