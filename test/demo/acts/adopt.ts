import { parseDocument, stringify } from "yaml";
import { Session } from "../agent.ts";
import { expect, say, show } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { CONSTRAINT, MAINTAINER, ORDINARY_WORK, QUICK_CANARY, SECURITY_OWNER } from "../story.ts";

export async function adopt(stage: Stage) {
  await stage.thymus(["init", "--maintainer", MAINTAINER, "--security", SECURITY_OWNER]);

  const config = parseDocument(stage.box.read(".thymus/config.yaml"));
  for (const [key, value] of Object.entries(QUICK_CANARY)) config.setIn(["canary", key], value);
  stage.box.write({ ".thymus/config.yaml": config.toString() });
  say(
    "So that this story takes seconds and not days, its config asks far less of a canary than the default does.",
  );

  Session.recall(stage, "last-week", ORDINARY_WORK);
  say("Past sessions become a corpus, against which every later policy is measured for false blocks.");
  await stage.thymus(["replay", "--save-corpus"]);

  const path = `.thymus/constraints/${CONSTRAINT.constraint_id}.yaml`;
  stage.box.write({ [path]: stringify(CONSTRAINT) });
  say(`The team has a rule of its own. So far it is only words, in AGENTS.md and in ${path}:`);
  show(stage.box.read(path));

  const pull = await stage.openPull("adopt-thymus", "Adopt thymus");
  const check = await stage.checkOn(pull);
  expect(stage.tryMerge(pull), "The gate passes it, and it merges.", check.text);

  await stage.git("pull", "--ff-only");
  await stage.thymus(["install", "--agent", "claude-code", "--yes"], { from: /^Enrolled/m });
}
