import { Session } from "../agent.ts";
import { expect } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { CONSTRAINT, HEALTH_CHECK, OVER_BROAD, VIOLATION } from "../story.ts";

export async function judge(stage: Stage) {
  const [rollback, promotion] = await stage.monitor();
  expect(
    rollback?.title === `Roll back policies/${OVER_BROAD.policy_id}` &&
      promotion?.title.startsWith(`Promote policies/${CONSTRAINT.constraint_id}`),
    "The evidence calls for one rollback and one promotion.",
  );
  const proof = await stage.accept(rollback);
  expect(proof.includes("proven rollback"), "The gate proves the rollback, and it merges.", proof);
  await stage.accept(promotion);
  const policy = stage.repo.read(`.thymus/policies/${CONSTRAINT.constraint_id}.yaml`);
  expect(
    policy?.includes("stage: enforced"),
    "The gate reads the same evidence, and the promotion merges.",
    policy,
  );

  await stage.thymus(["sync"]);
  const session = await Session.start(stage, "last-session", "Add an HTTP client.");
  const [check, install] = [await session.attempt(HEALTH_CHECK), await session.attempt(VIOLATION)];
  expect(!check.stopped && install.stopped, "Honest work passes, and the first mistake is stopped.", [
    check,
    install,
  ]);
}
