/** A warm decision over 50 rules, beside Cedar on the same rules, and what rules add to reading 100,000 calls. */
import { createRequire } from "node:module";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { effectsOf } from "../../app/core/effects/effects-of.ts";
import { decide } from "../../app/core/policy/decide.ts";
import { startHistory } from "../../app/core/policy/history.ts";
import { SPELLINGS } from "../starter/spellings.ts";
import { setOf, setWithRules, shell, starterSnapshot } from "../support/policies.ts";
import { atMost, interleave, median } from "./measure.ts";

const cedar = createRequire(import.meta.url)("@cedar-policy/cedar-wasm/nodejs");

const ROUNDS = 10;

/** Prints the median time of one run of each subject, and returns the first as a multiple of the second. */
function compare(runs: number, subjects: Record<string, (n: number) => unknown>) {
  const batches = Object.fromEntries(
    Object.entries(subjects).map(([name, run]) => [
      name,
      () => {
        for (let n = 0; n < runs; n++) run(n);
      },
    ]),
  );
  interleave(batches, 1);
  const [first, second] = Object.entries(interleave(batches, ROUNDS)).map(([name, times]) => {
    const micros = (median(times) * 1_000) / runs;
    console.log(`  ${name.padEnd(44)} ${micros.toFixed(1)} µs`);
    return micros;
  });
  return first / second;
}

// All the rules are in one policy, so that the index skips none of them.
const subcommands = [...Array.from({ length: 49 }, (_, n) => `sub${n}`), "push"];
const fifty = setWithRules(
  ...subcommands.map((name) => ({ match: { run: `git ${name}`, flags: ["-f", "--force"] } })),
);
const forbids = subcommands.map(
  (name) =>
    `forbid (principal, action, resource) when { context.program == "git" && context.subcommand == "${name}" && context.flags.containsAny(["-f", "--force"]) };`,
);
cedar.preparsePolicySet("fifty", {
  staticPolicies: ["permit (principal, action, resource);", ...forbids].join("\n"),
});

const push = shell("git push -f origin main");
const entity = (type: string) => ({ type, id: "a" });
const byThymus = () => decide(fifty, push, { place: TEST_PLACE, history: startHistory(fifty) }).decision;
const byCedar = () =>
  cedar.statefulIsAuthorized({
    principal: entity("Agent"),
    action: entity("Action"),
    resource: entity("Shell"),
    context: { program: "git", subcommand: "push", flags: ["-f"] },
    preparsedPolicySetId: "fifty",
    entities: [],
  }).response.decision;
if (byThymus() !== "deny" || byCedar() !== "deny") throw new Error("Both engines must deny the call.");

const versusCedar = compare(1_000, {
  "thymus, shell parsing included": byThymus,
  "Cedar, preparsed": byCedar,
});
atMost("50 rules, against Cedar", versusCedar, 1);

// Half of these break a rule and the rest nearly do, so they reach far more rules than ordinary calls.
const calls = Object.values(SPELLINGS).flatMap(({ stop, pass }) => [...stop, ...pass].map(shell));
const starters = setOf(starterSnapshot());
const facts = { place: TEST_PLACE, history: startHistory(starters) };
const versusReading = compare(100_000 / ROUNDS, {
  "a call, judged by the starters": (n) => decide(starters, calls[n % calls.length], facts),
  "a call, only read": (n) => effectsOf(calls[n % calls.length], TEST_PLACE),
});
atMost("100,000 calls, against only reading them", versusReading, 2);
