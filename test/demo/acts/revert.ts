import type { Pull } from "../../support/github/pull.ts";
import type { Session } from "../agent.ts";
import { expect, say } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { DEVELOPER, MAINTAINER, RESPELT } from "../story.ts";

export async function revert(stage: Stage, fix: Pull, session: Session) {
  const pull = fix.revert(DEVELOPER);
  say(`${DEVELOPER} presses Revert on #${fix.number}, which opens #${pull.number}.`);
  const waiting = await stage.checkOn(pull, { summary: true });
  expect(
    waiting.title.includes("proven rollback"),
    "The gate proves a rollback from its content.",
    waiting.text,
  );
  expect(waiting.conclusion === "action_required" && !stage.tryMerge(pull), "It still needs one person.");

  await stage.thymus(["sync"]);
  const before = await session.attempt(RESPELT, { quietly: true });
  expect(before.stopped, "Until it merges, the policy holds: only the default branch counts.", before);

  say(`${MAINTAINER} approves #${pull.number}.`);
  pull.review(MAINTAINER);
  const approved = await stage.checkOn(pull);
  expect(stage.tryMerge(pull), "It merges.", approved.text);

  await stage.thymus(["sync"]);
  const after = await session.attempt(RESPELT);
  expect(!after.stopped, "The same session is no longer stopped.", after);
}
