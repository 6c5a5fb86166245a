import { expect, test } from "vitest";
import { storyOfControl, storyOfIncident } from "../../../app/core/changes/story.ts";
import { aCanary, aRule, CANARY, captured, INCIDENT, NEXT, POLICY, TRACE } from "../../support/gate.ts";
import { aPolicy } from "../../support/records.ts";
import { FIX, mainOf, REF } from "../../support/rollout.ts";

const kinds = (events) => events.map(({ kind }) => kind);
const fixed = (fields) => ({ ...FIX[POLICY], ...fields });

test("a control's story runs from its incident to its rollback, with each commit and time", async () => {
  const { events, revisions } = await mainOf(
    {},
    FIX,
    { ...captured("git reset --hard", { incident_id: "inc-2" }), "README.md": "Unrelated.\n" },
    { [POLICY]: fixed({ description: "Keeps history." }) },
    { [POLICY]: fixed({ rollout: { ...CANARY, scope: { ...CANARY.scope, percent: 50 } } }) },
    {
      [POLICY]: fixed({ rollout: { stage: "enforced" } }),
      [INCIDENT]: { ...FIX[INCIDENT], status: "resolved" },
    },
    {
      [POLICY]: fixed({ rollout: { stage: "shadow" } }),
      [INCIDENT]: { ...FIX[INCIDENT], status: "reopened" },
    },
  );
  const story = storyOfControl(events, REF);
  expect(kinds(story).join(" ")).toBe("recorded proposed amended changed promoted status rolled_back status");
  expect(story.at(-2)).toMatchObject({
    commit: revisions.at(-1).sha,
    time: revisions.at(-1).time,
    undoes: revisions.at(-2).sha,
    text: `Rolled back: ${REF} 1.0.0 goes from enforced to shadow.`,
  });
  expect(storyOfIncident(events, "inc-1")).toEqual(story);
  expect(kinds(storyOfIncident(events, "inc-2"))).toEqual(["recorded"]);
});

test("a revert is a rollback, and undoing it a new proposal", async () => {
  const { events } = await mainOf({}, FIX, { [POLICY]: null, [INCIDENT]: null, [TRACE]: null }, FIX);
  expect(kinds(events).join(" ")).toBe("recorded proposed rolled_back removed recorded proposed");
});

test("a removal long after the last change is a retirement", async () => {
  const { events } = await mainOf({ [POLICY]: aPolicy() }, { [POLICY]: null });
  expect(kinds(events)).toEqual(["proposed", "retired"]);
});

test("an event names the version that moved", async () => {
  const next = aCanary({ version: "1.1.0", rules: [aRule("any", { run: "git push" })] });
  const promoted = { [NEXT]: null, [POLICY]: { ...next, rollout: { stage: "enforced" } } };
  const { events } = await mainOf({ [POLICY]: aPolicy() }, { [NEXT]: next }, promoted);
  expect(events.slice(1)).toMatchObject([
    { kind: "proposed", version: { key: `${REF}.next`, version: "1.1.0", stage: "canary" } },
    { kind: "promoted", version: { key: REF, version: "1.1.0", stage: "enforced" } },
  ]);
});
