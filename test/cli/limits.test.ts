/** Oversized input, given to the built CLI and hook with a small heap. Running out of it would show as a signal. */
import { symlinkSync, truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../app/core/base/limits.ts";
import { useMachine } from "../hook/machine.ts";
import { aRule, aSession, captured } from "../support/gate.ts";
import { askHook, runHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { atif, atifCall, claude, jsonl } from "../support/sessions.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=512" } };

function governed(files: Parameters<typeof textsOf>[0]) {
  const box = useSandbox();
  box.write(textsOf({ ...MINIMAL, ".thymus/policies/no-force-push.yaml": aPolicy(), ...files }));
  return box;
}

const withSchema = (policy_id: string, schema: object) => ({
  [`.thymus/policies/${policy_id}.yaml`]: aPolicy({
    policy_id,
    rules: [aRule("rule", { tool: "pay" }, { schema })],
    tests: {},
  }),
});
const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));
const messagesByName = (diagnostics) =>
  Object.fromEntries(diagnostics.toReversed().map(({ file, message }) => [path.parse(file).name, message]));
const saying = (patterns: Record<string, RegExp>) =>
  Object.fromEntries(
    Object.entries(patterns).map(([name, pattern]) => [name, expect.stringMatching(pattern)]),
  );

describe("an oversized", () => {
  test("record is refused, and the limit named", async () => {
    const box = governed({
      ".thymus/constraints/size.yaml": "",
      ".thymus/constraints/aliases.yaml": `a0: &a0 [x]\n${times(9, (n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`).join("\n")}`,
      ".thymus/constraints/keys.yaml": times(100_000, (n) => `k${n}: 1`).join("\n"),
      ".thymus/constraints/nesting.yaml": `a: ${"[".repeat(1_000_000)}`,
      ...withSchema("schema", { enum: times(LIMITS.schemaNodes + 1, String) }),
    });
    truncateSync(path.join(box.repo, ".thymus/constraints/size.yaml"), 2 ** 31);
    const { exit, json } = await box.json(["validate"], SMALL_HEAP);
    expect(exit).toBe(1);
    expect(messagesByName(json.diagnostics)).toEqual(
      saying({
        size: /limit is 1,048,576 bytes/,
        keys: /50,000 keys/,
        aliases: /alias/,
        nesting: /64 levels/,
        schema: /5,?000/,
      }),
    );
  });

  test("number of records is refused", async () => {
    const box = governed(Object.fromEntries(times(LIMITS.files, (n) => [`.thymus/incidents/${n}.yaml`, ""])));
    const { exit, json } = await box.json(["validate"], SMALL_HEAP);
    expect([exit, json.diagnostics]).toMatchObject([1, [{ code: "too-many-files" }]]);
  });

  test("trace is refused, and the others are still judged", async () => {
    const row = `${JSON.stringify(claude.call("a", "Bash", { command: "ls" }))}\n`;
    const box = governed({
      "runs/size.json": "",
      "runs/lines.jsonl": row + "{}\n".repeat(LIMITS.traceLines),
      "runs/nesting.json": "[".repeat(5_000_000),
      "runs/values.json": `[${"{},".repeat(3_000_000)}{}]`,
      "runs/command.json": aSession("a ".repeat(LIMITS.commandLength), "$(] ".repeat(200_000)),
    });
    truncateSync(path.join(box.repo, "runs/size.json"), 2 ** 31);
    const { exit, json } = await box.json(["replay", "runs"], SMALL_HEAP);
    expect(messagesByName(json.errors)).toEqual(
      saying({ size: /128 MB/, lines: /500,000 lines/, nesting: /too deeply/, values: /too many values/ }),
    );
    expect([exit, json.stops]).toMatchObject([1, [{ rule: "over-limit" }, { rule: "over-limit" }]]);
  });

  test("call or payload is stopped by the hook", async () => {
    const twice = (n) => ({ allOf: times(2, () => ({ $ref: `#/$defs/d${n + 1}` })) });
    const $defs = Object.fromEntries(times(41, (n) => [`d${n}`, n < 40 ? twice(n) : { type: "object" }]));
    const machine = await useMachine(
      withSchema("costly", { properties: { a: { $ref: "#/$defs/d0" } }, $defs }),
    );
    for (const call of [
      "a ".repeat(LIMITS.commandLength),
      `${"( ".repeat(5_000)}a${" )".repeat(5_000)}`,
      "$(')' ".repeat(150_000),
      { tool: "pay", input: { a: {} } },
    ]) {
      const reason = expect.stringContaining("too large to check");
      expect(await askHook(machine, call, SMALL_HEAP)).toMatchObject({ exit: 0, decision: "deny", reason });
    }
    for (const payload of [
      "x".repeat(LIMITS.payloadBytes + 1),
      `[${"{},".repeat(LIMITS.payloadBytes / 3 - 9)}{}]`,
    ]) {
      expect(await runHook(machine, payload, SMALL_HEAP)).toMatchObject({ exit: 0, decision: "deny" });
    }
  });
});

test("a transcript is read a line at a time, so it may be larger than the heap", async () => {
  const progress = { type: "progress", text: "✓".padEnd(50_000) };
  const rows = [claude.call("a", "Bash", { command: "ls" }), ...times(1_400, () => progress)];
  const box = governed({ "run.jsonl": jsonl(rows) });
  const ran = await box.json(["replay", "run.jsonl"], { env: { NODE_OPTIONS: "--max-old-space-size=64" } });
  expect(ran).toMatchObject({ exit: 0, json: { calls: 1, errors: [] } });
});

describe("nothing leads out of its folder:", () => {
  test("no path, link or $ref in a record", async () => {
    const trace = aSession("git push -f");
    const incident = (id: string, to: string) => {
      const files = captured("git push -f", { incident_id: id });
      files[`.thymus/incidents/${id}.yaml`].evidence.trace = to;
      return files;
    };
    const box = governed({ "outside.json": trace, "schema.json": "{}" });
    const outside = path.join(box.repo, "outside.json");
    box.write(
      textsOf({
        ...incident("climbs", "traces/../../outside.json"),
        ...incident("absolute", outside),
        ...incident("url", `file://${outside}`),
        ...withSchema("relative-ref", { $ref: "../../schema.json" }),
        ...withSchema("url-ref", { $ref: `file://${box.repo}/schema.json` }),
      }),
    );
    symlinkSync(outside, path.join(box.repo, ".thymus/traces/link.json"));
    symlinkSync(box.home, path.join(box.repo, ".thymus/corpus"));
    const { json } = await box.json(["validate"]);
    const [leaves, link, reference] = [/is not valid/, /symbolic link/, /reference/];
    expect(messagesByName(json.diagnostics)).toEqual(
      saying({
        climbs: leaves,
        absolute: leaves,
        url: leaves,
        link,
        corpus: link,
        "relative-ref": reference,
        "url-ref": reference,
      }),
    );
  });

  test("no reference in a trace", async () => {
    const box = governed({ "outside.json": aSession("git push -f") });
    const outside = path.join(box.repo, "outside.json");
    const references = [
      "../outside.json",
      "..\\outside.json",
      outside,
      `file://${outside}`,
      "up/outside.json",
    ];
    const leadingTo = (to: string) =>
      JSON.stringify(atif([atifCall("bash", { command: "ls" })], { continued_trajectory_ref: to }));
    box.write(Object.fromEntries(references.map((to, n) => [`runs/${n}.json`, leadingTo(to)])));
    symlinkSync(box.repo, path.join(box.repo, "runs/up"));
    const { length } = references;
    expect((await box.json(["replay", "runs"])).json).toMatchObject({
      calls: length,
      unknown: length,
      stops: [],
    });
  });
});
