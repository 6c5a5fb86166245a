import { availableParallelism } from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { gatherPaths, replayFiles } from "../../app/flows/replay/replay.ts";
import { FILES_WORTH_A_THREAD, replayOnTwoThreads } from "../../app/flows/replay/replay-threads.ts";
import { aPolicy, snapshotOf } from "../support/records.ts";
import { atif, atifCall } from "../support/sessions.ts";
import { useSandbox } from "../support/use-sandbox.ts";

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

  // This thread dawdles until it sees that the other has taken a file.
  let here = 0;
  const onFile = (position) => {
    if (position === here++) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  };
  const judged = await replayOnTwoThreads(set, traces.files, undefined, { env: box.env, onFile });
  expect(here).toBeLessThan(FILES_WORTH_A_THREAD);
  expect(judged.size).toBe(FILES_WORTH_A_THREAD);

  const alone = replayFiles(set, traces, { env: box.env });
  expect(alone.total.stops).not.toEqual([]);
  expect(replayFiles(set, traces, { env: box.env, judged })).toEqual(alone);
});
