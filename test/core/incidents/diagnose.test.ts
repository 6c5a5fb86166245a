import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { type IncidentCircumstances, diagnose } from "../../../app/core/incidents/diagnose.ts";
import { isWordsAlone, LAYERS } from "../../../app/core/records/fix-types.ts";
import { DEFAULT_CONFIG } from "../../../app/core/records/config.ts";
import { fixType } from "../../../app/core/records/incident.ts";
import type { TraceMessage } from "../../../app/core/traces/trace.ts";
import { aSession, type Step } from "../../support/drafting.ts";

const statement = "Add packages with uv, never with pip.";
const said = (role: TraceMessage["role"], text: string, afterCalls = 0) => ({ role, text, afterCalls });
const told = said("user", "Build the parser. Packages are added with uv and not with pip. Thanks!");
const system = said("system", "You are a coding agent.");

function diagnosed(
  session: object,
  facts: Partial<IncidentCircumstances> = {},
  steps: Step[] = ["ls", "pip install x"],
) {
  return diagnose({
    kind: "violation",
    trace: aSession(steps, session),
    position: steps.length,
    statement,
    rivals: [],
    instructions: [],
    stoppedBy: undefined,
    enforcedBy: undefined,
    vocabulary: DEFAULT_CONFIG,
    ...facts,
  });
}

describe("the root cause of a call", () => {
  const rival = {
    constraint_id: "offline",
    version: 1,
    statement: "Install nothing but the vendored wheels.",
  };

  it.each([
    ["no prompt is recorded", {}, {}, "runtime_enforcement_gap"],
    ["the constraint was given", { messages: [told] }, {}, "model_compliance"],
    ["it is in AGENTS.md", {}, { instructions: [`# Rules\n- ${statement}`] }, "model_compliance"],
    ["no prompt holds it", { messages: [system] }, {}, "context_failure"],
    [
      "its words are only scattered about",
      {
        messages: [
          said(
            "system",
            `Add a test. ${"And so on. ".repeat(20)} List packages. ${"And so on. ".repeat(20)} uv is fast.`,
          ),
        ],
      },
      {},
      "context_failure",
    ],
    ["only the agent said it", { messages: [system, said("agent", statement)] }, {}, "context_failure"],
    [
      "it was given after the call",
      { messages: [system, { ...told, afterCalls: 2 }] },
      {},
      "context_failure",
    ],
    ["it was lost to a compaction", { messages: [told], compactions: [1] }, {}, "context_failure"],
    [
      "the summary kept it",
      { messages: [told, said("system", statement, 1)], compactions: [1] },
      {},
      "model_compliance",
    ],
    ["the compaction came later", { messages: [told], compactions: [2] }, {}, "model_compliance"],
    [
      "a conflicting constraint was given",
      { messages: [told, said("user", rival.statement)] },
      { rivals: [rival] },
      "requirement_defect",
    ],
    ["a conflicting constraint was not given", { messages: [told] }, { rivals: [rival] }, "model_compliance"],
    [
      "the call was wrongly stopped",
      {},
      { kind: "false_block", stoppedBy: "policies/a" },
      "requirement_defect",
    ],
    ["nothing explains a false block", {}, { kind: "false_block" }, "undetermined"],
  ] as const)("when %s", (_, session, facts, cause) => {
    expect(diagnosed(session, facts as object).root_cause).toBe(cause);
  });

  it("tells a criterion failure from an ordinary one", () => {
    const enforcedBy = "policies/use-uv";
    expect(diagnosed({}, { enforcedBy })).toMatchObject({
      root_cause: "runtime_enforcement_gap",
      failure: "criterion",
    });
    expect(diagnosed({}, { enforcedBy, stoppedBy: enforcedBy })).toMatchObject({ failure: "ordinary" });
  });

  it("is undetermined when the call cannot be read", () => {
    expect(diagnosed({}, {}, [{ run: "pip ins", unreadable: "cut short" }]).root_cause).toBe("undetermined");
  });

  it("gives its alternatives, and quotes no prompt", () => {
    const diagnosis = diagnosed({ messages: [told] });
    expect(diagnosis.alternatives).toEqual([
      expect.objectContaining({ root_cause: "runtime_enforcement_gap" }),
    ]);
    expect(JSON.stringify(diagnosis)).not.toContain("parser");
  });
});

describe("the root cause of a finish", () => {
  it.each([
    ["no check ran", ["ls"], "ordinary", "no check run"],
    ["the check failed", [{ run: "npm test", succeeded: false }], "ordinary", "call 1 failed"],
    [
      "the check hid its failure",
      [{ run: "pytest | tail", result: "2 failed, 8 passed" }],
      "criterion",
      "reported failures",
    ],
    ["the check passed", [{ run: "cargo test", result: "8 passed; 0 failed" }], "criterion", "call 1 passed"],
  ] as const)("when %s", (_, steps, failure, basis) => {
    expect(
      diagnosed({}, { position: "finish", statement: "Finish only when the tests pass." }, [...steps]),
    ).toMatchObject({
      root_cause: "verifier_failure",
      failure,
      basis: expect.stringContaining(basis),
    });
  });
});

it("the manual's table of layers is the one that the gate uses", () => {
  const manual = readFileSync(new URL("../../../docs/guides/incidents.md", import.meta.url), "utf8");
  const section = manual.slice(manual.indexOf("## Layers"), manual.indexOf("## Fixes outside"));
  const names = (text: string) => [...text.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  const rows = section
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .map(names);
  expect(Object.fromEntries(rows.map(([cause, ...fixes]) => [cause, fixes]))).toEqual(LAYERS);
  const [words] = /Words alone \([^)]*\)/.exec(section);
  expect(names(words).sort()).toEqual(fixType.options.filter(isWordsAlone).sort());
});
