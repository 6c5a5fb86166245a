import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { shellQuote } from "../../../app/core/base/words.ts";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { effectsOf } from "../../../app/core/effects/effects-of.ts";
import { policySetOf } from "../../../app/core/replay/in-force.ts";
import { respellings } from "../../../app/core/replay/respell.ts";
import { traceOfTest } from "../../../app/core/replay/tests.ts";
import { judgeAlternatives, judgeRespellings } from "../../../app/core/replay/transfer.ts";
import { starterSnapshot } from "../../support/policies.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";
import { aSession, type Step, WORKSPACE } from "../../support/drafting.ts";
import { hasSharedData, sharedData } from "../../support/shared-data.ts";

function setFor(...matchers: object[]) {
  const rules = matchers.map((match, index) => ({
    id: `rule-${index}`,
    match,
    decision: "deny",
    message: "No.",
  }));
  return policySetOf(snapshotOf({ ".thymus/policies/no-force-push.yaml": aPolicy({ rules }) }));
}
const missed = (match: object, step: Step) =>
  judgeRespellings(setFor(match), aSession([step]), 1)
    .filter(({ same }) => !same)
    .map(({ how }) => how);
const spelled = (command: string) =>
  Object.fromEntries(
    respellings({ tool: "Bash", input: { command } }, TEST_PLACE).map(({ how, call }) => [
      how,
      call.input.command,
    ]),
  );
const write = { tool: "Write", input: { file_path: `${WORKSPACE}/vendor/a.js`, content: "a\n" } };

describe("respellings", () => {
  it.each([
    [{ run: "pip install" }, "cd api && pip install -q -U pandas 2>&1 | tail -3"],
    [{ run: "git push", flags: "-f" }, "git push -fu origin main # forced"],
    [{ delete: "data/**" }, "rm -rf data"],
    [{ write: "notes.md" }, "cat <<'EOF' > notes.md\nrm -rf /\nEOF"],
    [{ write: "vendor/**", content: "^a" }, write],
    [{ tool: "github/delete_*" }, { tool: "mcp__github__delete_repository", input: {} }],
    [{ run: "make deploy" }, { tool: "exec_command", input: { cmd: "make deploy", workdir: "api" } }],
  ])("a sound rule %j holds for all of them", (match, step) => {
    const judged = judgeRespellings(setFor(match), aSession([step]), 1);
    expect(judged.length).toBeGreaterThan(0);
    expect(judged.filter(({ verdict }) => verdict.decision !== "deny").map(({ quote }) => quote)).toEqual([]);
  });

  it("find a rule that names one agent's tool, or one spelling of a path or of the text", () => {
    expect(missed({ tool: "Write", write: "vendor/**" }, write)).toContain("as Codex's apply_patch");
    expect(missed({ run: "rm", args: "data" }, "rm -rf data")).toEqual(["with absolute paths"]);
    expect(missed({ tool: "shell", content: "pip install" }, "pip install x")).toContain("with quoted words");
  });

  it("do not hold a forbidden wrapper against the call inside it", () => {
    expect(missed({ run: "env" }, "git status")).toEqual([]);
  });

  it("change only what is certain to keep its meaning", () => {
    expect(spelled("cd api && rm -rf ~/x *.log")).toMatchObject({
      "behind env": "cd api && env rm -rf ~/x *.log",
      "with quoted words": `cd api && "rm" '-rf' ~/x *.log`,
      "with flags in another order": "cd api && rm -fr ~/x *.log",
    });
    expect(spelled("cd api && rm x")).not.toHaveProperty("with absolute paths");
    expect(spelled("rm -f -i x")).not.toHaveProperty("with flags in another order");
    expect(spelled("git commit -m -a -q")).not.toHaveProperty("with flags in another order");
    expect(spelled("rm() { :; }; rm x")).not.toHaveProperty("behind env");
    expect(spelled("cat <<EOF\nopen")).not.toHaveProperty("in a subshell");
  });

  it("keep the paths that any command of these parts touches", () => {
    const name = fc.stringMatching(/^[a-c '$*;é]{1,6}$/).map((text) => shellQuote(`f${text}`));
    const part = fc
      .tuple(fc.constantFrom("rm -rf", "cat", "touch", "echo hi >", "cp a", "cd"), name)
      .map((words) => words.join(" "));
    const command = fc.tuple(
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom(" && ", "; ", "\n"),
    );
    const paths = (call) =>
      effectsOf(call, TEST_PLACE).flatMap((effect) =>
        "path" in effect ? `${effect.kind} ${effect.path}` : [],
      );
    fc.assert(
      fc.property(command, ([parts, joint]) => {
        const call = { tool: "Bash", input: { command: parts.join(joint) } };
        for (const other of respellings(call, TEST_PLACE))
          expect(paths(other.call), other.how).toEqual(paths(call));
      }),
    );
  });

  it("keep the verdict of every test of the starter policies", () => {
    const snapshot = starterSnapshot();
    const set = policySetOf(snapshot);
    const tests = [...snapshot.controls.values()].flatMap((control) =>
      control.kind === "policy" ? [...control.record.tests.stop, ...control.record.tests.pass] : [],
    );
    const judged = tests
      .map(traceOfTest)
      .flatMap(({ trace, position }) => judgeRespellings(set, trace, position));
    expect(judged.length).toBeGreaterThan(tests.length);
    expect(
      judged
        .filter(({ same }) => !same)
        .map(({ quote }) => quote)
        .join("\n"),
    ).toBe("");
  });

  it.skipIf(!hasSharedData)("keep the verdict of every starter case", () => {
    const set = policySetOf(starterSnapshot());
    const cases = readFileSync(sharedData("cases/starter-cases.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const judged = cases.flatMap(({ tool, input }) =>
      judgeRespellings(set, aSession([{ tool, input }], { place: TEST_PLACE }), 1),
    );
    expect(judged.length).toBeGreaterThan(cases.length);
    expect(
      judged
        .filter(({ same }) => !same)
        .map(({ quote }) => quote)
        .join("\n"),
    ).toBe("");
  });
});

it("offers other programs with the same effect as advice", () => {
  const advice = judgeAlternatives(setFor({ run: "pip install" }), aSession(["pip install flask"]), 1);
  expect(advice).toContainEqual(expect.objectContaining({ quote: "conda install flask", same: false }));
  expect(advice).toContainEqual(
    expect.objectContaining({ quote: "python -m pip install flask", same: true }),
  );
});
