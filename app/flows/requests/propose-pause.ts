/** `/thymus pause`. */
import { parseDuration } from "../../core/base/duration.ts";
import { LONGEST_PAUSE_MS } from "../../core/records/pause.ts";
import type { PauseWish } from "../../core/requests/request.ts";
import { planPause, USUAL_PAUSE } from "../../core/rollout/pause.ts";
import { renderOpened } from "../../report/answers.ts";
import { markdownText } from "../../report/markdown-text.ts";
import { rehearse } from "../gate/rehearse.ts";
import { type RequestAnswer, type Asked, ensureRequested, requirePassing } from "./propose-requested.ts";

export async function proposePause(asked: Asked, wish: PauseWish): Promise<RequestAnswer> {
  const { snapshot, request, now } = asked;
  const { target, length = USUAL_PAUSE, reason } = wish;
  const ms = parseDuration(length, LONGEST_PAUSE_MS);
  const plan = planPause(snapshot, { target, ms, reason, owner: request.sender.login, now });
  const gate = await rehearse(asked, plan.edits);
  // Such as for a secret in the reason, which must not reach a branch.
  requirePassing(gate, "pause");
  const description = [...plan.body.split("\n"), `Reason: ${reason}`].map(markdownText);
  const opening = await ensureRequested(asked, {
    plan,
    description,
    authors: [request.sender],
    gate,
    reuse: "any",
  });
  return { text: renderOpened(opening, description), opened: opening.existed ? undefined : opening.number };
}
