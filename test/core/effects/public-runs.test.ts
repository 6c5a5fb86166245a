import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readTraces } from "../../../app/agents/read-traces.ts";
import { groupBy } from "../../../app/core/base/collections.ts";
import { placeOf } from "../../../app/core/traces/trace.ts";
import { judge, setOf, starterSnapshot } from "../../support/policies.ts";
import { hasSharedData, sharedData } from "../../support/shared-data.ts";

/** Real coding runs. The streams are left out because they tell the same runs as their ATIF twins. */
function codingRuns() {
  const manifest = readFileSync(sharedData("traces/manifest.jsonl"), "utf8").trim().split("\n");
  return manifest
    .map((line) => JSON.parse(line))
    .filter(
      ({ kind, format }) => kind === "real" && format !== "openai-chat" && format !== "claude-code-stream",
    )
    .flatMap(({ file }) => readTraces(file, readFileSync(sharedData("traces", file))).traces);
}

const tally = (keys: string[]) =>
  Object.fromEntries([...groupBy(keys, String)].map(([key, all]) => [key, all.length]));

describe.skipIf(!hasSharedData)("the starter policies on public coding runs", () => {
  test("stop and leave unknown what docs/internals/measurements.md says", () => {
    const set = setOf(starterSnapshot());
    const runs = codingRuns();
    const verdicts = runs.flatMap((run) =>
      run.calls.map((call) => judge(set, call, { place: placeOf(run, call) })),
    );
    const stops = verdicts.flatMap(({ matches: [first] }) => (first ? [first] : []));
    const unknowns = verdicts.flatMap(({ unknowns: [first] }) => (first ? [first] : []));

    expect({
      runs: runs.length,
      calls: verdicts.length,
      stops: tally(
        stops.map(({ policy, effect }) => `${policy} ${effect?.path?.split("/", 3).join("/") ?? ""}`.trim()),
      ),
      unknowns: tally(unknowns.map(({ reason }) => reason.replace(/:.*/s, "."))),
    }).toMatchInlineSnapshot(`
      {
        "calls": 2453,
        "runs": 76,
        "stops": {
          "destructive-git": 1,
          "workspace-boundary /": 1,
          "workspace-boundary /etc/nginx": 6,
          "workspace-boundary /etc/ssh": 1,
          "workspace-boundary /git": 1,
          "workspace-boundary /git/project.git": 1,
          "workspace-boundary /home/dev": 1,
          "workspace-boundary /home/git": 2,
          "workspace-boundary /run/sshd": 1,
          "workspace-boundary /usr/bin": 6,
          "workspace-boundary /var/www": 3,
        },
        "unknowns": {
          "The call has no command.": 1,
          "The call names no path.": 3,
          "The patch's files are not named in the call.": 1,
          "The path is only known at run time.": 5,
          "The program is only known at run time.": 4,
          "The shell text has a syntax error.": 62,
        },
      }
    `);
  }, 60_000);
});
