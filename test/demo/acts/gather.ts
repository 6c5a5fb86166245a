import { stringify } from "yaml";
import { addDays, dayOf } from "../../../app/core/base/time.ts";
import { Session } from "../agent.ts";
import { expect, say, show } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { CONSTRAINT, HEALTH_CHECK, OVER_BROAD } from "../story.ts";
import type { Captured } from "./capture.ts";

const SESSIONS = 2;
const WORK = ["uv run pytest", HEALTH_CHECK, HEALTH_CHECK];
const ROUNDS = 2;

export async function gather(stage: Stage, incident: Captured) {
  const { box, repo } = stage;
  await stage.git("pull", "--ff-only");
  await stage.thymus(["propose", incident.id], { from: /^Branch:/m });
  await stage.accept(repo.pulls.at(-1)!);

  await stage.git("pull", "--ff-only");
  const path = `.thymus/policies/${OVER_BROAD.policy_id}.yaml`;
  const rollout = { stage: "canary", review_by: addDays(dayOf(Date.now()), 14), scope: { percent: 100 } };
  box.write({ [path]: stringify({ ...OVER_BROAD, rollout }) });
  say(`The fix is a canary again. A second one, ${path}, is written by hand:`);
  show(box.read(path));
  await stage.accept(await stage.openPull("no-downloads", "Stop downloads"));
  await stage.thymus(["sync"]);

  const answers = [];
  for (let index = 1; index <= SESSIONS; index++) {
    const session = await Session.start(stage, `working-session-${index}`, "Fix the health check.");
    for (const command of Array<string[]>(ROUNDS).fill(WORK).flat()) {
      answers.push(await session.attempt(command, { quietly: true }));
    }
  }
  const stopped = answers.filter((answer) => answer.stopped);
  say(`${SESSIONS} sessions make ${answers.length} ordinary calls, and ${stopped.length} are stopped:`);
  show(`$ ${stopped[0]?.command}\n${stopped[0]?.reason}`);
  expect(stopped[0]?.reason.includes(OVER_BROAD.policy_id), "The second canary stops honest work.", answers);

  say("A stop is a false block once a person contests it. Only counts leave the machine.");
  await stage.thymus(["label", "--policy", OVER_BROAD.policy_id, "--wrong"], { from: /^Labelled/m });
  say("Nobody saw the fix's matches outside its cohort. Once they are labelled, those calls count too.");
  await stage.thymus(["label", "--policy", CONSTRAINT.constraint_id, "--right"], { from: /^Labelled/m });
  await stage.thymus(["sync", "--share"]);
}
