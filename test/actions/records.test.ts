import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { runStep } from "./runner.ts";

const POLICY = ".thymus/policies/no-force-push.yaml";

/** The records are checked out to `head`, as in the workflow. */
function setUp(policy: object = aPolicy()) {
  const box = useSandbox();
  const files = Object.entries(textsOf({ ...MINIMAL, [POLICY]: policy }));
  box.write(Object.fromEntries(files.map(([name, text]) => [`head/${name}`, text])));
  const run = (action: string, inputs = {}) => runStep(box, action, { with: { path: "head", ...inputs } });
  return { box, run };
}

function transcriptOf(...commands: string[]) {
  const content = commands.map((command, id) => ({
    type: "tool_use",
    id: `${id}`,
    name: "Bash",
    input: { command },
  }));
  return `${JSON.stringify({ type: "assistant", cwd: "/repo", message: { content } })}\n`;
}

describe("the validate Action", () => {
  test("passes valid records", async () => {
    const ran = await setUp().run("validate");
    expect(ran).toMatchObject({ exit: 0, commands: [], outputs: { status: "pass", errors: "0" } });
    expect(ran.summary).toContain("Passed");
  });

  test("annotates a problem on its line, by its path in the repository", async () => {
    const ran = await setUp(aPolicy({ version: "one" })).run("validate");
    expect(ran).toMatchObject({ exit: 1, outputs: { status: "fail", errors: "1" } });
    expect(ran.commands[1]).toMatch(new RegExp(`^::error .*file=${POLICY},line=2::`));
  });

  test("says so when there are no records", async () => {
    const ran = await setUp().run("validate", { path: "elsewhere" });
    expect(ran).toMatchObject({ exit: 2, outputs: { status: "error" } });
    expect(ran.commands[0]).toContain("thymus init");
  });
});

describe("the replay Action", () => {
  test("runs the tests, with rules that need the regular expression and schema engines", async () => {
    const rule = { decision: "deny", message: "No." };
    const rules = [
      { ...rule, id: "text", match: { write: "**", content: "TO+DO" } },
      { ...rule, id: "shape", match: { write: "*.yaml" }, schema: { type: "object", required: ["name"] } },
    ];
    const tests = {
      stop: [
        { write: "a.txt", content: "TODO" },
        { write: "a.yaml", content: "age: 1" },
      ],
      pass: [{ write: "a.yaml", content: "name: a" }],
    };
    const ran = await setUp(aPolicy({ rules, tests })).run("replay");
    expect(ran).toMatchObject({ exit: 0, commands: [], outputs: { status: "pass", calls: "0", stops: "0" } });
  });

  test("fails a wrong test on its line, and its text is no command to the runner", async () => {
    const stop = ["git push -f", "echo '##[warning]x'\n::warning::x"];
    const ran = await setUp(aPolicy({ tests: { stop, pass: ["git push"] } })).run("replay");
    expect(ran).toMatchObject({ exit: 1, outputs: { status: "fail" } });
    expect(ran.stdout).toContain("##[warning]x");
    expect(ran.commands.map((line) => line.split(" ")[0])).toEqual(["::error", "::error"]);
    expect(ran.commands[1]).toContain(`file=${POLICY}`);
  });

  test("does not pass records that it cannot read", async () => {
    const ran = await setUp(aPolicy({ version: "one" })).run("replay");
    expect(ran).toMatchObject({ exit: 2, outputs: { status: "error" } });
  });

  test("judges transcripts, and shows no secret from them", async () => {
    const { box, run } = setUp();
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    box.write({
      "runs/clean.jsonl": transcriptOf("git push"),
      "runs/forced.jsonl": transcriptOf("git status", `GH_TOKEN=${token} git push -f`),
    });
    expect(await run("replay", { traces: "runs/clean.jsonl" })).toMatchObject({
      exit: 0,
      outputs: { calls: "1" },
    });

    const ran = await run("replay", { traces: "runs\n" });
    expect(ran).toMatchObject({ exit: 1, outputs: { status: "fail", calls: "3", stops: "1" } });
    expect(ran.summary).toContain("runs/forced.jsonl, call 2");
    expect(ran.summary + ran.stdout + JSON.stringify(ran.result)).not.toContain(token);

    expect(await run("replay", { traces: "missing.jsonl" })).toMatchObject({
      exit: 2,
      outputs: { status: "error" },
    });
  });

  test("merges shards to the result of one job, and refuses to without one of them", async () => {
    const { box, run } = setUp();
    box.write({
      "runs/a.jsonl": transcriptOf("git push"),
      "runs/b.jsonl": transcriptOf("ls", "git push -f"),
    });
    for (const [index, exit] of [
      [1, 0],
      [2, 1],
    ]) {
      expect(await run("replay", { merge: "shards" })).toMatchObject({
        exit: 2,
        outputs: { status: "error" },
      });
      const ran = await run("replay", { traces: "runs", shard: `${index}/2` });
      expect(ran.exit).toBe(exit);
      box.write({ [`shards/${index}.json`]: readFileSync(ran.outputs["shard-file"]) });
    }
    const merged = await run("replay", { merge: "shards" });
    expect(merged).toMatchObject({ exit: 1, outputs: { calls: "3", stops: "1" } });
    expect(merged.result).toEqual((await run("replay", { traces: "runs" })).result);
    expect((await run("replay", { shard: "1/2" })).exit).toBe(2);
  });
});
