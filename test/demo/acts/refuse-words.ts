import { parseDocument } from "yaml";
import { expect, say } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { AGENTS_MD, DEVELOPER, MAINTAINER } from "../story.ts";
import type { Captured } from "./capture.ts";

export async function refuseWords(stage: Stage, incident: Captured) {
  const { box, repo } = stage;
  const line = "IMPORTANT: NEVER use pip.";
  say(`The usual answer is one more line in AGENTS.md: "${line}"`);

  const record = parseDocument(box.read(incident.path));
  const trace = `.thymus/${record.getIn(["evidence", "trace"])}`;
  record.set("status", "mitigated");
  record.set("fixes", [{ type: "context_rule", ref: "AGENTS.md" }]);
  const edits = {
    "AGENTS.md": `${AGENTS_MD}\n${line}\n`,
    [incident.path]: String(record),
    [trace]: box.read(trace),
  };
  const pull = repo.propose(edits, { as: DEVELOPER, branch: "say-it-louder", title: "Say it louder" });
  pull.review(MAINTAINER);
  say(
    `${DEVELOPER} opens pull request #${pull.number} with that as the incident's fix, and ${MAINTAINER} approves it.`,
  );

  const { conclusion, failed, text } = await stage.checkOn(pull, { summary: true });
  expect(
    conclusion === "failure" && failed.join() === "layer",
    "The layer check, and no other, refuses it.",
    text,
  );
  expect(!stage.tryMerge(pull), "It cannot be merged, approved or not.");
  pull.close();
}
