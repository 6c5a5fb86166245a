import { availableParallelism } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { gatherPaths, replayFiles } from "../../app/flows/replay/replay.ts";
import { replayOnTwoThreads } from "../../app/flows/replay/replay-threads.ts";
import { FILES_WORTH_A_THREAD } from "../../app/flows/replay/two-threads.ts";
import { loadNotes, noterOf } from "../../app/flows/suggestions/notes.ts";
import { ran, refused, sessionIn } from "../support/corrected.ts";
import { aPolicy, snapshotOf } from "../support/records.ts";
import { atif, atifCall, jsonl } from "../support/sessions.ts";
import { useSandbox } from "../support/use-sandbox.ts";

/** Makes this thread dawdle until it sees that the other has taken a file. */
function dawdler() {
  let here = 0;
  const onFile = (position) => {
    if (position === here++) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  };
  return { here: () => here, onFile };
}

test.skipIf(availableParallelism() < 2)(
  "two threads take the same notes for suggestions as one",
  async () => {
    const box = useSandbox();
    const set = policySetOf(snapshotOf({ ".thymus/policies/no-force-push.yaml": aPolicy() }));
    for (let n = 0; n < FILES_WORTH_A_THREAD; n++) {
      const rows = [...refused(`make step${n}`, "too slow"), ...ran("git push -f")];
      box.write({ [`runs/${n}.jsonl`]: n % 50 === 2 ? "{oops" : jsonl(sessionIn(box.repo, `s${n}`, rows)) });
    }
    const traces = gatherPaths([path.join(box.repo, "runs")]);
    const { here, onFile } = dawdler();
    const { notes, skipped } = await loadNotes(set, traces, { env: box.env, onFile });
    expect(here()).toBeLessThan(FILES_WORTH_A_THREAD);

    const alone = [...traces.files.keys()].map(noterOf(set, traces.files, { env: box.env }));
    expect(notes[0]).toMatchObject({
      broke: new Set(["no-force-push"]),
      corrections: [{ words: "too slow" }],
    });
    expect(notes).toEqual(alone.flatMap((each) => each.notes));
    expect(skipped).toHaveLength(FILES_WORTH_A_THREAD / 50);
  },
);

test.skipIf(availableParallelism() < 2)("two threads give exactly the result of one", async () => {
  const box = useSandbox();
  const config = { format: 1, programs: { mygit: { same_as: "git" } } };
  const set = policySetOf(
    snapshotOf({ ".thymus/config.yaml": config, ".thymus/policies/no-force-push.yaml": aPolicy() }),
  );
  for (let n = 0; n < FILES_WORTH_A_THREAD; n++) {
    const command = ["ls", "mygit push -f", "$X"][n % 3];
    const root = n % 7 === 0 ? { continued_trajectory_ref: `${n + 1}.json` } : {};
    box.write({
      [`runs/${n}.json`]:
        n % 50 === 2 ? "{oops" : JSON.stringify(atif([atifCall("bash", { command })], root)),
    });
  }
  const traces = gatherPaths([path.join(box.repo, "runs")]);

  const { here, onFile } = dawdler();
  const judged = await replayOnTwoThreads(set, traces.files, undefined, { env: box.env, onFile });
  expect(here()).toBeLessThan(FILES_WORTH_A_THREAD);
  expect(judged.size).toBe(FILES_WORTH_A_THREAD);

  const alone = replayFiles(set, traces, { env: box.env });
  expect(alone.total.stops).not.toEqual([]);
  expect(replayFiles(set, traces, { env: box.env, judged })).toEqual(alone);
});
