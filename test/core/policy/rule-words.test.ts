import { describe, expect, it } from "vitest";
import { ruleInWords, sentenceOf } from "../../../app/core/policy/rule-words.ts";
import { aPolicy, snapshotOf } from "../../support/records.ts";

function said(rule) {
  const policy = aPolicy({ rules: [{ id: "one", decision: "deny", message: "No.", ...rule }] });
  const { controls } = snapshotOf({ ".thymus/policies/no-force-push.yaml": policy });
  return ruleInWords(controls.get("policies/no-force-push").record.rules[0]).map(sentenceOf);
}

describe("a rule in words", () => {
  it.each([
    [{ flags: ["-f", "--force"], run: "git push" }, "runs `git push`, and has the flag `-f` or `--force`"],
    [{ run: "git {push,pull}" }, "runs `git push` or `git pull`"],
    [{ run: "x {a,b,c} {d,e,f}" }, "runs `x {a,b,c} {d,e,f}`"],
    [{ pushes: ["$DEFAULT", "release/*"] }, "would update the default branch or `release/*` on the remote"],
    [{ modify: { outside: "workspace" } }, "writes or deletes anything outside the workspace"],
    [{ delete: "**", recursive: false }, "deletes anything in the workspace, and is not recursive"],
    [{ env: { HUSKY: "0" } }, "sets the variable `HUSKY` to `0`"],
    [{ read: "~/.a", within: "~/.a" }, "reads `~/.a`, and names that path itself, and not a folder above it"],
    [
      [
        { run: "git", flags: "-n" },
        { run: "git", args: "x" },
      ],
      "runs `git`, and either has the flag `-n`; or has an argument like `x`",
    ],
    [
      [{ run: "git", flags: "-n" }, { run: "git" }],
      "either runs `git`, and has the flag `-n`; or runs `git`",
    ],
    [{ write: "constructor" }, "writes `constructor`"],
    [
      [{ fetch: "*.example.com" }, { tool: "mail/*" }],
      "either connects to `*.example.com`; or uses the tool `mail/*`",
    ],
  ])("says %j", (match, words) => {
    expect(said({ match })).toEqual([`Denies a call that ${words}.`]);
  });

  it("leaves out no part of a rule", () => {
    expect(
      said({
        match: { run: "git push" },
        except: { flags: "-n" },
        requires: { match: { run: "npm test" }, succeeded: true, result: "ok", since: { write: "src/**" } },
        on_unknown: "ask",
        decision: "ask",
        remember: "session",
        locked: true,
      }),
    ).toEqual([
      "Asks a person before a call that runs `git push`.",
      "Except for any part of the call that has the flag `-n`.",
      "Unless the session has made a successful call that runs `npm test`.",
      "That call's output must match `ok`.",
      "That must be done again after a call that writes `src/**`.",
      "It also asks when thymus cannot tell whether the call matches.",
      "One approval covers every such call for the rest of the session.",
      "Its stops cannot be overridden.",
    ]);
  });

  it("says a finish, and a schema", () => {
    expect(said({ event: "finish", requires: { match: { run: "make" } } })).toEqual([
      "Does not let the agent finish.",
      "Unless the session has made a call that runs `make`.",
    ]);
    expect(said({ match: { tool: "a/b" }, schema: { required: ["x"] }, decision: "warn" })).toEqual([
      "Warns the agent of a call that uses the tool `a/b`.",
      'Only if its arguments, or the file\'s new content, fail the JSON Schema `{"required":["x"]}`.',
    ]);
  });
});
