import { expect, it } from "vitest";
import { likeliestCall } from "../../../app/core/drafting/likeliest.ts";
import { traceOfTest } from "../../../app/core/replay/tests.ts";

const SENTENCE = "Never run helm uninstall.";

it.each([
  `thymus capture --expected '${SENTENCE}'`,
  `cd api && npx thymus --json capture --expected "${SENTENCE}" | tail`,
  `thymus propose --rule '${SENTENCE}'`,
])("does not take the agent's own report for the mistake: %s", (report) => {
  const { trace } = traceOfTest(["helm uninstall api", "git status", report]);
  expect(likeliestCall(trace, SENTENCE, { programs: {}, tools: {} })).toBe(1);
});
