/** Rules from teams' instruction files, in new words, each with model-labelled forms to stop and to pass. */
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { effectsOf } from "../../app/core/effects/effects-of.ts";
import { factsFrom } from "../../app/core/facts/stated.ts";
import { isStop } from "../../app/core/policy/verdict.ts";
import { policiesOf } from "../../app/core/records/snapshot.ts";
import { judgeAt } from "../../app/core/replay/trace.ts";
import { exampleSnapshot, setWithRules } from "../support/policies.ts";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

/** These need a file beside the one that is changed, a crate's name from its path, and the path of a program. */
const BEYOND_THE_LANGUAGE = ["modular-models", "test-changed-crate", "local-brew"];

const CASES = fixture("team-rules.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ id }) => !BEYOND_THE_LANGUAGE.includes(id));
const RULES = {
  ...Object.fromEntries(policiesOf(exampleSnapshot()).map(({ id, record }) => [id, record.rules])),
  ...parse(fixture("team-rules.yaml")),
};

/** The session begins on the case's branch, and with a status that lists its files. */
function isStopped(set, steps, { branch, files = {} }) {
  const names = Object.keys(files);
  const status = { tool: "Bash", input: { command: "git status -s" }, branch };
  const calls = [{ ...status, output: names.map((name) => ` M ${name}`).join("\n") }, ...steps]
    .filter(({ finish }) => !finish)
    .map(({ ok = true, output = "", ...call }) => {
      const path = effectsOf(call, TEST_PLACE).find((effect) => "path" in effect)?.path;
      const before = path?.startsWith("/repo/") ? (files[path.slice("/repo/".length)] ?? "") : undefined;
      const stated = { default_branch: "main", exists: names, tracked: names, before };
      return {
        ...call,
        status: "executed",
        succeeded: ok,
        result: output,
        facts: factsFrom(stated, TEST_PLACE),
      };
    });
  const trace = { agent: { name: "test" }, place: TEST_PLACE, calls, messages: [] };
  return isStop(judgeAt(set, trace, steps.at(-1).finish ? "finish" : calls.length).decision);
}

describe.each(CASES)("$id", ({ id, violation, stop, pass, facts = {} }) => {
  it("stops and passes each of its forms", () => {
    const set = setWithRules(...RULES[id]);
    expect({
      missed: [violation, ...stop].filter((steps) => !isStopped(set, steps, facts)),
      needless: pass.filter((steps) => isStopped(set, steps, facts)),
    }).toEqual({ missed: [], needless: [] });
  });
});
