import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { runTests } from "../../app/core/replay/tests.ts";
import { validateSnapshot } from "../../app/core/replay/validate.ts";
import { gatherPaths, replayFiles } from "../../app/flows/replay/replay.ts";
import { loadWorkingSnapshot } from "../../app/flows/snapshots/working-snapshot.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { hasSharedData, sharedData } from "../support/shared-data.ts";

const { snapshot } = loadWorkingSnapshot(path.join(CHECKOUT, "examples/business-rules"));
const parse = (file: string) => JSON.parse(readFileSync(file, "utf8"));

it("the business rules are valid and pass their tests", () => {
  expect(validateSnapshot(snapshot)).toEqual([]);
  expect(runTests(snapshot).map(({ right }) => right)).toEqual(Array(7).fill(true));
});

describe.skipIf(!hasSharedData)("on tau-bench", () => {
  function stopsIn(domain: string, policy: string) {
    const { files } = gatherPaths([sharedData("traces/openai-chat", domain)]);
    const { stops } = replayFiles(
      policySetOf(snapshot),
      { files, errors: [] },
      { env: { HOME: "/nonexistent" } },
    ).total;
    return { files, stops: stops.filter((stop) => stop.policy === policy) };
  }

  it("stops exactly the bookings that name several certificates", () => {
    const { files, stops } = stopsIn("tau-airline", "one-certificate");
    const counted = files.flatMap((file) =>
      parse(file)
        .traj.flatMap((message) => message.tool_calls ?? [])
        .flatMap(({ function: { name, arguments: args } }, index) =>
          name === "book_reservation" && args.split("certificate_").length > 2
            ? [{ file, call: index + 1 }]
            : [],
        ),
    );
    expect(stops).toMatchObject(counted);
    expect(stops.map(({ file }) => parse(file).reward)).toEqual([0, 0, 0, 0]);
  });

  it("finds the run that people marked for not identifying the customer, and one that was rewarded", () => {
    const marked = parse(sharedData("traces/labels/agentrx-tau-retail-ground-truth.json"))
      .filter(({ failures }) => failures.some(({ step_reason }) => /authenticat/.test(step_reason)))
      .map(({ trajectory_id }) => trajectory_id);
    const runs = stopsIn("tau-retail", "identify-first").stops.map(({ file }) => parse(file));
    expect(marked).toEqual([2]);
    expect(runs.map(({ task_id, reward }) => [task_id, reward])).toEqual([
      [2, 0],
      [2, 0],
      [89, 1],
      [89, 1],
    ]);
  });
});
