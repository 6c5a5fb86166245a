import path from "node:path";
import { expect, it } from "vitest";
import { renderAtif } from "../../app/core/traces/formats/atif-write.ts";
import { aSession, claudeTranscript } from "../support/drafting.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const POLICY = ".thymus/policies/use-uv.yaml";

async function captured(command = "pip install requests") {
  const corpus = renderAtif(aSession(["ls", "pip install a", "pip install a", "pip install b"]));
  const sandbox = useSandbox().initRepo(textsOf({ ...MINIMAL, ".thymus/corpus/a.json": corpus }));
  const folder = path.join(sandbox.home, ".claude/projects", sandbox.repo.replace(/[^a-z0-9]/gi, "-"));
  sandbox.write({
    [`${folder}/one.jsonl`]: claudeTranscript(sandbox.repo, ["pip install private-name"], { session: "one" }),
    [`${folder}/two.jsonl`]: claudeTranscript(sandbox.repo, [command], { session: "two" }),
  });
  const why = ["--constraint", "use-uv", "--expected", "Add packages with uv, never with pip."];
  const { json } = await sandbox.json(["capture", `${folder}/two.jsonl`, "--call", "1", ...why]);
  return { sandbox, id: json.incident_id };
}

it("propose shows what a draft would have stopped, and with no person excuses none of it", async () => {
  const { sandbox, id } = await captured();
  const { exit, stdout } = await sandbox.thymus(["propose", id, "--no-pr"]);

  expect(stdout).toContain("Of 4 calls in the corpus, it would have stopped 3:\n  pip install a (2 times)");
  expect(stdout).toMatch(/Of 2 calls in your recent sessions, it would have stopped 2:[^]*private-name/);
  expect(exit).toBe(1);
  expect(sandbox.git("log", "--patch", `main..thymus/${id}`)).not.toMatch(/right_stops|private-name/);
});

it.skipIf(!hasTmux)("a person's answer writes right_stops, which the check lists apart", async () => {
  const { sandbox, id } = await captured();
  const screen = await inTerminal(
    sandbox,
    ["propose", id, "--no-pr"],
    [
      ["deserve to be stopped?", "Space", "Enter"],
      ["Commit this on a new branch?", "Enter"],
    ],
  );

  expect(screen).toMatch(/Stops that the author calls right[^]*exit=0/);
  expect(sandbox.git("show", `thymus/${id}:${POLICY}`).match(/call: \d/g)).toEqual(["call: 2", "call: 3"]);
});

it("propose --about drafts again for an incident that has a draft, and keeps the incident", async () => {
  const { sandbox, id } = await captured("pip install requests && ./seed.sh");
  await sandbox.thymus(["propose", id, "--no-pr"]);

  const { exit, json } = await sandbox.json(["propose", id, "--no-pr", "--about", "seed.sh"]);

  expect([exit, json.branch]).toEqual([0, `thymus/${id}`]);
  const policy = sandbox.git("show", `${json.branch}:${POLICY}`);
  expect([policy.includes("run: seed.sh"), policy.includes("run: pip")]).toEqual([true, false]);
  expect(sandbox.git("show", `${json.branch}:.thymus/incidents/${id}.yaml`)).toContain("mitigated");
});
