import path from "node:path";
import { expect, it } from "vitest";
import { runCriteriaTrial } from "../../app/trials/criteria/live.ts";
import { useTrial } from "../support/trials.ts";

// It would remember, if anything outlived a call.
const SCRIPT = `
  echo "call$(ls -A . "$HOME" | grep memory)" >> "$NOTES"; touch memory "$HOME/memory"
  case $(cat) in
    *'"task":"review"'*) echo '{"finding": "criterion_failure", "action": "WRITE", "rule": "Be careful."}' ;;
    *'The weekly'*) exit 1 ;;
    *) echo '{"decision": "accept"}' ;;
  esac`;

const TRIAL = {
  format: 1,
  trial_id: "criteria",
  agent: { command: ["sh", "-c", SCRIPT], env: ["NOTES"] },
  families: ["data"],
  episodes: 2,
};

it("says how many calls it will make, makes each afresh and once, and saves the ledger", async () => {
  const { box, batch, notes, leftovers } = useTrial(TRIAL);
  const said = [];
  const run = (options) => runCriteriaTrial(batch({ announce: (line) => said.push(line), ...options }));

  await run({ dryRun: true });
  expect(notes()).toEqual([]);
  expect(await run({ shard: { index: 1, count: 2 } })).toMatchObject({ done: 26, total: 52 });
  const { report, folder } = await run({});
  expect(said.map((line) => parseInt(line))).toEqual([52, 26, 26]);
  expect([notes(), leftovers()]).toEqual([Array(52).fill("call"), []]);
  expect(report).toMatchObject({ status: "fail", calls: 52, credited: 0, conditions: { D: 1, P: 0 } });
  expect(report.invalid).toBe(4);
  expect(JSON.parse(box.read(report.ledger)).entries).toHaveLength(1 + 4 * 2);

  const merged = await run({ out: path.join(box.root, "merged"), merge: [folder] });
  expect(box.read(merged.report.ledger)).toBe(box.read(report.ledger));
  expect(notes()).toHaveLength(52);
});
