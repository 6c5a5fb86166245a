import type { Pull } from "../../support/github/pull.ts";
import { expect, say } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { MAINTAINER } from "../story.ts";

export async function review(stage: Stage, pull: Pull) {
  say(`${MAINTAINER} approves #${pull.number}.`);
  pull.review(MAINTAINER);
  const { conclusion, text } = await stage.checkOn(pull);
  expect(conclusion === "success" && stage.tryMerge(pull), "The check passes, and it merges.", text);
  await stage.thymus(["sync"]);
}
