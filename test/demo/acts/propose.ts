import { expect, say, show } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { CONSTRAINT, MAINTAINER } from "../story.ts";
import type { Captured } from "./capture.ts";

export async function propose(stage: Stage, incident: Captured) {
  const { repo } = stage;
  const earlier = repo.pulls.length;
  await stage.thymus(["propose", incident.id], { from: /^Branch:/m });
  const pull = repo.pulls[earlier];
  expect(pull, "thymus drafted a policy and opened a pull request.");

  const path = `.thymus/policies/${CONSTRAINT.constraint_id}.yaml`;
  say(path);
  show(repo.read(path, pull.head) ?? "");

  const { conclusion, passed, text } = await stage.checkOn(pull, { summary: true });
  const proven = ["reproduces", "fixes", "attribution", "transfer", "preserves"].every((id) =>
    passed.includes(id),
  );
  expect(
    proven,
    "Replay proves it: the base lets the call through, the policy stops it, and past work still passes.",
    text,
  );
  expect(conclusion === "action_required" && !stage.tryMerge(pull), "It cannot be merged without review.");
  expect(pull.requestedReviewers.has(MAINTAINER), `The App has asked ${MAINTAINER} for one.`);
  return pull;
}
