import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { policySetOf } from "../../app/core/replay/in-force.ts";
import { mergeShards, parseShard, parseShare } from "../../app/core/replay/shards.ts";
import { gatherPaths, replayFiles, replayShard } from "../../app/flows/replay/replay.ts";
import { aRule } from "../support/gate.ts";
import { aPolicy, snapshotOf } from "../support/records.ts";
import { atif, atifCall } from "../support/sessions.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const setWith = (...rules: object[]) =>
  policySetOf(snapshotOf({ ".thymus/policies/no-force-push.yaml": aPolicy({ rules }) }));
const set = setWith(
  aRule("forced", { run: "git push", flags: ["-f"] }),
  aRule("tested", { run: "npm publish" }, { requires: { match: { run: "npm test" } } }),
  aRule("noisy", { run: "curl" }, { decision: "warn" }),
);

const aSession = (commands: string[], root = {}) =>
  JSON.stringify(
    atif(
      commands.map((command) => atifCall("bash", { command })),
      root,
    ),
  );

/** Each shard goes through its JSON, as it does between machines. */
function setUp() {
  const box = useSandbox();
  const list = () => gatherPaths([path.join(box.repo, "runs"), path.join(box.repo, "missing.json")]);
  const textOf = (share: string, by = set) =>
    JSON.stringify({ shard: replayShard(by, list(), parseShare(share), box) });
  const merge = (...texts: string[]) =>
    mergeShards(set, new Map(texts.map((text, n) => [`${n}.json`, parseShard(`${n}.json`, text)])));
  return { box, list, textOf, merge };
}

test("any shards, merged in any order, give exactly the result of one machine", () => {
  const { box, list, textOf, merge } = setUp();
  const commands = fc.array(
    fc.constantFrom("ls", "git push -f", "npm test", "npm publish", "curl a.example", "$X", "if"),
    { maxLength: 4 },
  );
  // A session may go on in another file, which may fall to another shard, be missing, or lead back.
  const continued = fc.option(
    fc.nat(8).map((n) => ({ continued_trajectory_ref: `${n}.json` })),
    { nil: {}, freq: 2 },
  );
  const file = fc.oneof(
    { arbitrary: fc.tuple(commands, continued).map((parts) => aSession(...parts)), weight: 6 },
    { arbitrary: fc.constant("{oops"), weight: 1 },
  );
  const shares = fc.integer({ min: 1, max: 6 }).chain((count) =>
    fc.shuffledSubarray(
      Array.from({ length: count }, (_, n) => `${n + 1}/${count}`),
      { minLength: count },
    ),
  );
  fc.assert(
    fc.property(fc.array(file, { maxLength: 8, size: "max" }), shares, (files, order) => {
      box.write({ runs: null });
      box.write({
        "runs/notes.md": "",
        ...Object.fromEntries(files.map((text, n) => [`runs/${n}.json`, text])),
      });
      const merged = merge(...order.map((share) => textOf(share)));
      expect(JSON.stringify(merged)).toBe(JSON.stringify(replayFiles(set, list(), box).total));
    }),
  );
});

test("a session that spans two shards is counted once, with its history", () => {
  const { box, textOf, merge } = setUp();
  box.write({
    "runs/a.json": aSession(["npm test"], { continued_trajectory_ref: "b.json" }),
    "runs/b.json": aSession(["npm publish"]),
  });
  expect(merge(textOf("1/2"), textOf("2/2"))).toMatchObject({ traces: 1, calls: 2, stops: [] });
});

test("a shard holds no secret", () => {
  const { box, textOf } = setUp();
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  box.write({ "runs/a.json": aSession([`GH_TOKEN=${token} git push -f`]) });
  expect(textOf("1/1")).toContain("git push -f");
  expect(textOf("1/1")).not.toContain(token);
});

describe("a merge refuses", () => {
  const cases: [string, RegExp, (given: ReturnType<typeof setUp>) => string[]][] = [
    ["no shards", /no shard/, () => []],
    ["a missing shard", /missing: 2\/3/, ({ textOf }) => [textOf("1/3"), textOf("3/3")]],
    ["a repeated shard", /both shard 1\/2/, ({ textOf }) => [textOf("1/2"), textOf("1/2"), textOf("2/2")]],
    ["another n", /one of 3 shards/, ({ textOf }) => [textOf("1/2"), textOf("2/3")]],
    ["other policies", /other policies/, ({ textOf }) => [textOf("1/1", setWith(aRule("a", { run: "a" })))]],
    ["a file cut short", /not a whole shard/, ({ textOf }) => [textOf("1/1").slice(0, -9)]],
    ["the output of a failed run", /not a whole shard/, () => ['{"error":{"message":"No."}}']],
    [
      "a shard under another's number",
      /not a whole shard/,
      ({ textOf }) => [textOf("1/2"), textOf("1/2").replace('"index":1', '"index":2')],
    ],
    [
      "traces that changed between shards",
      /different traces/,
      ({ box, textOf }) => {
        const first = textOf("1/2");
        box.write({ "runs/a.json": aSession(["ls", "git push -f"]) });
        return [first, textOf("2/2")];
      },
    ],
  ];
  test.each(cases)("%s", (_, message, shardsOf) => {
    const given = setUp();
    given.box.write({ "runs/a.json": aSession(["ls"]), "runs/b.json": aSession(["ls"]) });
    const shards = shardsOf(given);
    expect(() => given.merge(...shards)).toThrow(message);
  });
});

test.each(["0/2", "3/2", "1", "1/0", "a/b", "1/257", "-1/2", ""])('"%s" names no shard', (text) => {
  expect(() => parseShare(text)).toThrow("names no shard");
});
