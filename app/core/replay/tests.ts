/** Inline tests. Each judges its own policy alone, in `TEST_PLACE`. */
import { posix } from "node:path";
import type { Location } from "../base/diagnostics.ts";
import { type Call, TEST_PLACE } from "../effects/call.ts";
import { withHome } from "../effects/paths.ts";
import { factsFrom } from "../facts/stated.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import type { Verdict } from "../policy/verdict.ts";
import type { Config } from "../records/config.ts";
import { type InlineTest, stepsOf, type TestStep } from "../records/inline-test.ts";
import { policiesOf, type PolicyControl, type Snapshot } from "../records/snapshot.ts";
import type { Trace, TraceCall } from "../traces/trace.ts";
import { policySetFor } from "./in-force.ts";
import { type Expectation, outcomeOf, quoteCall } from "./outcome.ts";
import { judgeAt, type Position } from "./trace.ts";

export interface TestOutcome {
  control: PolicyControl;
  expected: Expectation;
  test: InlineTest;
  quote: string;
  verdict: Verdict;
  right: boolean;
  readonly at: Location;
}

const EXPECTATIONS: readonly Expectation[] = ["stop", "warn", "pass"];

function callOfStep(step: TestStep): Call | "finish" {
  if (typeof step === "string") return { tool: "shell", input: { command: step } };
  if (step.run !== undefined) return callOfStep(step.run);
  if (step.read !== undefined) return { tool: "read_file", input: { path: step.read } };
  if (step.write !== undefined)
    return { tool: "write_file", input: { path: step.write, content: step.content ?? "" } };
  if (step.delete !== undefined) return { tool: "delete_file", input: { path: step.delete } };
  if (step.fetch !== undefined) return { tool: "web_fetch", input: { url: step.fetch } };
  return step.tool === undefined ? "finish" : { tool: step.tool, input: step.input ?? {} };
}

/** Turns a test into a session that ends in the call to judge. */
export function traceOfTest(test: InlineTest): { trace: Trace; position: Position } {
  const steps = stepsOf(test);
  const calls = steps.flatMap((step): TraceCall[] => {
    const call = callOfStep(step);
    if (call === "finish") return [];
    const {
      cwd,
      succeeded = true,
      result,
      facts: stated,
    } = typeof step === "string" ? ({} as Exclude<TestStep, string>) : step;
    const place = cwd && { cwd: posix.resolve(TEST_PLACE.cwd, withHome(cwd, TEST_PLACE.home)) };
    const facts = factsFrom({ default_branch: "main", ...stated }, TEST_PLACE);
    return [{ ...call, facts, status: "executed", succeeded, result: result ?? "", ...(place && { place }) }];
  });
  const agent = { name: "test" };
  const trace = { format: "test", agent, place: TEST_PLACE, calls, messages: [], compactions: [], gaps: [] };
  const last = steps.at(-1);
  return { trace, position: last === undefined || callOfStep(last) === "finish" ? "finish" : calls.length };
}

export function judgeTest(set: PolicySet, test: InlineTest): Verdict {
  const { trace, position } = traceOfTest(test);
  return judgeAt(set, trace, position);
}

export function quoteTest(test: InlineTest): string {
  return stepsOf(test)
    .map(
      (step) =>
        quoteCall(callOfStep(step)) +
        (typeof step !== "string" && step.succeeded === false ? " (fails)" : ""),
    )
    .join(" → ");
}

export function runPolicyTests(control: PolicyControl, config: Config): TestOutcome[] {
  const set = policySetFor([control], config);
  return EXPECTATIONS.flatMap((expected) =>
    control.record.tests[expected].map((test, index) => {
      const verdict = judgeTest(set, test);
      return {
        control,
        expected,
        test,
        quote: quoteTest(test),
        verdict,
        right: outcomeOf(verdict) === expected,
        // Finding a position costs a parse, and only a failure needs one.
        get at() {
          return control.locate("tests", expected, index);
        },
      };
    }),
  );
}

/** Runs every policy's tests, those of disabled and next versions included. */
export function runTests(snapshot: Snapshot): TestOutcome[] {
  return policiesOf(snapshot).flatMap((control) => runPolicyTests(control, snapshot.config));
}
