/** Rules from teams' instruction files, in new words, each with model-labelled forms to stop and to pass. */
import { readFileSync } from "node:fs";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { effectsOf } from "../../app/core/effects/effects-of.ts";
import { factsFrom } from "../../app/core/facts/stated.ts";
import { isStop } from "../../app/core/policy/verdict.ts";
import { judgeAt } from "../../app/core/replay/trace.ts";

export const TEAM_RULES = readFileSync(
  new URL("../examples/fixtures/team-rules.jsonl", import.meta.url),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Makes one form into a session that ends in the call to judge, with the facts that its rule states. */
export function sessionOf(steps, { branch = undefined, files = {} } = {}) {
  const names = Object.keys(files);
  const calls = steps
    .filter(({ finish }) => !finish)
    .map(({ ok = true, output = "", ...call }) => {
      const path = effectsOf(call, TEST_PLACE).find((effect) => "path" in effect)?.path;
      const before = path?.startsWith("/repo/") ? (files[path.slice("/repo/".length)] ?? "") : undefined;
      const stated = { default_branch: "main", branch, exists: names, tracked: names, before };
      return {
        ...call,
        status: "executed",
        succeeded: ok,
        result: output,
        facts: factsFrom(stated, TEST_PLACE),
      };
    });
  const trace = { agent: { name: "test" }, place: TEST_PLACE, calls, messages: [] };
  return { trace, position: steps.at(-1).finish ? "finish" : calls.length };
}

/** The session begins on the rule's branch, and with a status that lists its files. */
function isStopped(set, steps, { branch, files = {} }) {
  const output = Object.keys(files)
    .map((name) => ` M ${name}`)
    .join("\n");
  const status = { tool: "Bash", input: { command: "git status -s" }, branch, output };
  const { trace, position } = sessionOf([status, ...steps], { files });
  return isStop(judgeAt(set, trace, position).decision);
}

/** Lists the forms of a rule that a policy set judges wrongly. */
export function mistakesOf(set, { violation, stop, pass, facts = {} }) {
  return {
    missed: [violation, ...stop].filter((steps) => !isStopped(set, steps, facts)),
    needless: pass.filter((steps) => isStopped(set, steps, facts)),
  };
}
