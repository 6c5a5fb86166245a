import { describe, expect, it } from "vitest";
import { readEvidence } from "../../app/core/replay/incidents.ts";
import { aSession, capture, captureAndFix, WORKSPACE } from "../support/drafting.ts";
import { skillFiles } from "../support/gate.ts";
import { aPolicy, MINIMAL, snapshotOf } from "../support/records.ts";

const base = snapshotOf(MINIMAL);
const write = (file: string, content = "private") => ({
  tool: "Write",
  input: { file_path: `${WORKSPACE}/${file}`, content },
});
const NOISE = [
  { tool: "mcp__chat__post", input: { text: "a private message" } },
  "git -C ../private commit -m private",
  { tool: "Read", input: { file_path: "/home/dev/private.txt" } },
];

async function kept(steps, request, snapshot = base, fields = {}) {
  const captured = await capture(snapshot, aSession(steps, fields), request);
  const { trace } = readEvidence(captured.snapshot, captured.filed.record.evidence);
  const calls = trace.calls.map(({ tool, input }) => input.command ?? tool);
  return { ...captured, trace, calls, text: [...captured.edits.values()].join("\n") };
}

describe("an incident", () => {
  it("keeps its call alone, and where in the session it was", async () => {
    const { calls, text, filed } = await kept([...NOISE, "pip install flask", "ls"], {
      expected: "Never use pip.",
      position: 4,
    });
    expect([calls, text.includes("private")]).toEqual([["pip install flask"], false]);
    expect(filed.record).toMatchObject({
      evidence: { call: 1 },
      source_refs: expect.arrayContaining(["call-4"]),
    });
  });

  it("is previewed whole", async () => {
    const { edits, preview } = await kept(["ls", `pip install ${"flask ".repeat(60)}last`], {
      expected: "Never use pip.",
    });
    const lines = [...edits].flatMap(([path, text]) => [path, ...text.split("\n")]);
    expect(
      lines.filter((line) => !line.includes("yaml-language-server") && !preview.join("\n").includes(line)),
    ).toEqual([]);
  });

  it.each([
    [{ expected: "Never edit generated code." }, undefined],
    [{ expected: "Never leave `debugger` in." }, "debugger;"],
    [{ expected: "Never edit generated code.", keepText: true }, "private\ndebugger;"],
  ])("for %j keeps the text %j", async (request, content) => {
    const { trace } = await kept([write("generated/a.ts", "private\ndebugger;")], request);
    expect(trace.calls[0].input.content).toBe(content);
  });

  it("keeps the check and the edit that its fix turns on", async () => {
    const steps = ["npm test", ...NOISE, write("a.ts"), "ls", "git push"];
    const request = { expected: "Run the tests before you push." };
    const { calls, text } = await kept(steps, request);
    expect([calls, text.includes("private")]).toEqual([["npm test", "Write", "git push"], false]);
    expect((await captureAndFix(base, aSession(steps), request, { requires: "npm test" })).gate.status).toBe(
      "pass",
    );
  });

  it("keeps the call that met a requirement in force", async () => {
    const rule = {
      id: "plan",
      match: { run: "terraform apply" },
      requires: { match: { run: "terraform plan" } },
      decision: "deny",
      message: "Plan.",
    };
    const snapshot = snapshotOf({
      ...MINIMAL,
      ".thymus/policies/no-force-push.yaml": aPolicy({ rules: [rule] }),
    });
    const steps = ["terraform plan", ...NOISE];
    expect((await kept([...steps, "terraform apply"], { expected: "Never apply." }, snapshot)).calls).toEqual(
      ["terraform plan", "terraform apply"],
    );
    expect((await kept([...steps, "pip install a"], { expected: "Never use pip." }, snapshot)).calls).toEqual(
      ["pip install a"],
    );
  });

  it("keeps a fact in place of the call that showed it", async () => {
    const { calls, trace } = await kept(["git switch main", "git commit"], {
      expected: "Never commit on main.",
    });
    expect([calls, Object.values(trace.calls[0].facts.branch)]).toEqual([["git commit"], ["main"]]);
  });

  it.each([
    [0, ["Skill", "pip install a"]],
    [2, ["pip install a"]],
  ])(
    "keeps the call that loaded a skill, until the next prompt (after %i calls)",
    async (afterCalls, calls) => {
      const snapshot = snapshotOf({ ...MINIMAL, ...skillFiles() });
      const [{ id }] = [...snapshot.controls.values()].filter(({ kind }) => kind === "skill");
      const steps = [{ tool: "Skill", input: { skill: id } }, "ls", "pip install a"];
      const messages = [{ role: "user", text: "Go.", afterCalls }];
      expect((await kept(steps, { expected: "Never use pip." }, snapshot, { messages })).calls).toEqual(
        calls,
      );
    },
  );

  it("has a sentence of plain text", async () => {
    const { plan, incident } = await captureAndFix(
      base,
      aSession(["pip install a"]),
      {
        expected: "Never \u001b[31muse\u0007 \u202epip.\r\n\nSigned-off-by: x",
      },
      { about: "pip" },
    );
    expect(incident.expected).toBe("Never use pip. Signed-off-by: x");
    expect(plan.body).toContain(incident.expected);
  });
});
