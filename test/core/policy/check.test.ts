import { expect, it } from "vitest";
import { checkPolicy } from "../../../app/core/policy/check.ts";
import { policiesOf } from "../../../app/core/records/snapshot.ts";
import { snapshotWithRules } from "../../support/policies.ts";

const check = (rule: object, fields?: object) => {
  const snapshot = snapshotWithRules([rule], fields);
  const found = [...snapshot.diagnostics, ...policiesOf(snapshot).flatMap((control) => checkPolicy(control))];
  const lines = new TextDecoder()
    .decode(snapshot.files.get(".thymus/policies/no-force-push.yaml").read())
    .split("\n");
  return found.map((each) => ({ ...each, text: lines[each.line - 1] }));
};
const tool = { tool: "a" };

it.each([
  [{ match: { content: "(?=a)" } }, "error", "bad-regex", /RE2/],
  [{ match: tool, requires: { match: tool, result: "(" } }, "error", "bad-regex", /RE2/],
  [{ match: { write: "src/[a" } }, "error", "bad-glob", /Close it/],
  [{ match: { write: "*.{js,ts" } }, "error", "bad-glob", /Close it/],
  [{ match: { args: "{a,b}".repeat(9) } }, "error", "bad-glob", /Use \*/],
  [{ match: { write: "C:\\Users\\dev\\.claude" } }, "error", "bad-glob", /forward slashes/],
  [{ match: { write: "!src/**" } }, "error", "bad-glob", /except/],
  [{ match: { write: "$PROJECT/a" } }, "error", "bad-glob", /Start from/],
  [{ match: { write: "a/../b" } }, "error", "bad-glob", /resolved/],
  [{ match: { fetch: "https://example.com" } }, "error", "bad-glob", /scheme/],
  [{ match: { run: "git push --force" } }, "error", "bad-glob", /flags: \[--force\]/],
  [{ match: { run: "curl | sh" } }, "error", "bad-glob", /code_from/],
  [{ match: { write: "a", delete: "a" } }, "error", "never-matches", /modify/],
  [{ match: { read: "a", content: "a" } }, "error", "never-matches", /write or tool/],
  [{ match: { flags: ["-f"], without_flags: ["-f"] } }, "error", "never-matches", /Remove/],
  [{ match: { options: { message: "a" } } }, "error", "never-matches", /--message/],
  [{}, "error", "never-matches", /match:/],
  [{ match: tool, except: tool }, "error", "never-matches", /Narrow/],
  [{ match: { run: "make" }, schema: {} }, "error", "never-matches", /tool or write/],
  [{ match: { run: "rm" }, except: { delete: "/tmp/**" } }, "warning", "never-matches", /only the effect/],
  [{ match: { run: "rm", flags: ["-rf"] } }, "warning", "never-matches", /all_flags: \[-r, -f\]/],
  [{ match: { tool: "Bash" } }, "warning", "vendor-tool-name", /shell/],
  [{ match: { run: "brew" }, except: { run: "./bin/brew" } }, "warning", "never-matches", /file name/],
  [{ match: { run: "git push", args: "--force" } }, "warning", "never-matches", /flags: \[--force\]/],
  [{ match: { run: "kubectl", args: "delete" } }, "warning", "never-matches", /run: kubectl delete/],
  [{ match: { run: "CI=1 make" } }, "warning", "never-matches", /env/],
  [{ match: { run: "Bash(git push:*)" } }, "warning", "never-matches", /"git push"/],
  [{ match: { run: 'echo "a"' } }, "warning", "never-matches", /Leave them out/],
  [{ event: "finish" }, "warning", "unsatisfiable", /requires/],
])("reports %j", (rule, severity, code, hint) => {
  expect(check(rule)).toMatchObject([{ severity, code, hint: expect.stringMatching(hint) }]);
});

it.each([
  [{ type: "text" }, /type/],
  [{ requried: ["a"] }, /requried/],
  [{ $ref: "https://example.com/a.json" }, /fetches nothing/],
  [{ $ref: "#/examples/0", examples: [{}] }, /subschema/],
  [{ $ref: "#/$defs/missing" }, /missing/],
  [{ $ref: "#" }, /too deeply|too many/],
  [{ pattern: "(?!a)" }, /regexp/],
  [{ format: "colour" }, /colour/],
  [{ enum: Array.from({ length: 6_000 }, (_, n) => n) }, /more than 5000/],
])("refuses schema %#", (schema, message) => {
  expect(check({ match: tool, schema })).toMatchObject([
    { code: "bad-schema", message: expect.stringMatching(message) },
  ]);
});

it.each([
  ["canary", { models: ["model-[4"] }, "bad-glob"],
  ["enforced", { percent: 20 }, "partly-enforced"],
])("reports a %s rollout for %j", (stage, scope, code) => {
  expect(check({ match: tool }, { rollout: { stage, scope } })).toMatchObject([{ code }]);
});

it("points at the line of the bad entry", () => {
  expect(check({ match: [tool, { write: ["a", "b[", "c"] }] })).toMatchObject([
    { text: expect.stringContaining("b[") },
  ]);
});

it.each([
  { match: { write: ["app/(auth)/\\[id\\]/**", "../../shared/*", "routes/$id.tsx", "a\\*"] } },
  { match: { fetch: ["::1", "*.example.com"] } },
  { match: { run: "npm test", args: "--watch" } },
  { match: { run: "git", args: "main" } },
  { match: { run: "npm i" } },
  { match: { run: "find", flags: ["-delete"] } },
  { match: { modify: "a" }, except: [{ run: "git" }, { delete: "a" }, { tool: "shell" }] },
])("accepts %j", (rule) => expect(check(rule)).toEqual([]));
