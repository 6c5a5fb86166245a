import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { seededRandom } from "../../../app/core/base/random.ts";
import { LIMITS } from "../../../app/core/base/limits.ts";
import { ENGINES } from "../../../app/core/policy/engines.ts";
import { createPolicySet, packPolicies, unpackPolicySet } from "../../../app/core/policy/policy-set.ts";
import { contextFor, describeVerdict } from "../../../app/core/policy/wording.ts";
import { SPELLINGS } from "../../starter/spellings.ts";
import {
  at,
  exampleSnapshot,
  judge,
  setOf,
  setWithRules,
  snapshotWithRules,
  starterSnapshot,
  write,
} from "../../support/policies.ts";

it("gives the strictest decision, and every match", () => {
  const snapshot = snapshotWithRules(
    ["warn", "deny", "ask"].map((decision) => ({ match: { run: "make" }, decision })),
  );
  const verdict = judge(setOf(snapshot), 'ls; make all; rm "$(pick)"');
  expect(verdict.decision).toBe("deny");
  expect(verdict.matches.map(({ rule }) => rule)).toEqual(["r1", "r2", "r0"]);
  expect(verdict.matches[0]).toMatchObject({
    control: "policies/no-force-push",
    hash: snapshot.controls.get("policies/no-force-push").hash,
    message: "No.",
    fragment: "make all",
    mode: "enforced",
  });
  expect(verdict.unknowns).toMatchObject([{ of: "delete" }]);
});

it.each([
  ["a command", `echo ${"a".repeat(LIMITS.commandLength)}`],
  ["a find", `find ${"a ".repeat(1_000)}${"-name b -o ".repeat(1_000)}-name c | xargs cat`],
  ["a path", write("a/".repeat(5_000))],
])("stops %s that is past a limit, whatever the rules say", (_, call) => {
  const set = setWithRules({ match: { content: "[ab]{500}c" }, decision: "warn" });
  expect(judge(set, call)).toMatchObject({ decision: "deny", matches: [{ rule: "over-limit" }] });
});

describe("a regular expression on a large file", () => {
  const random = seededRandom(65);
  const noise = (length, letters) =>
    Array.from({ length }, () => letters[Math.floor(random() * letters.length)]).join("");

  it("searches all of an ordinary one", () => {
    const set = setWithRules({ match: { content: "github_pat_[A-Za-z0-9_]{36,255}|[A-Za-z0-9]{200,255}" } });
    const lines = Array.from({ length: 5_000 }, () => `"integrity": "sha512-${noise(86, "abXY09+/")}==",\n`);
    expect(judge(set, write("a", lines.join(""))).decision).toBe("pass");
    expect(judge(set, write("a", `${lines.join("")}github_pat_${noise(40, "aB0")}`)).matches).toMatchObject([
      { decision: "deny", policy: expect.not.stringContaining("limits") },
    ]);
  });

  it.each(["warn", "ask", "deny"])("past its limit, is no stricter than a rule that says %s", (decision) => {
    const set = setWithRules({ match: { content: "a[ab]{500}[cd]" }, decision });
    const verdict = judge(set, write("a", `c${noise(120_000, "ab")}`));
    expect(verdict).toMatchObject({ decision, matches: [{ rule: "over-limit" }] });
  });
});

it("judges a path that is only long, as when a model puts a file's text there", () => {
  expect(judge(setOf(starterSnapshot()), write("a, ".repeat(5_000))).decision).toBe("pass");
});

describe("what the agent is told", () => {
  it("keeps a hostile fragment short and on one line", () => {
    const text = describeVerdict(
      judge(setWithRules({ match: { run: "make" } }), `make '\u001b[2J\n${"a".repeat(999)}'`),
    );
    expect(text).toMatch(/^[^\p{Cc}]{100,300}$/u);
  });

  it("leaves out policies in shadow", () => {
    const setAt = (stage) =>
      setOf(snapshotWithRules([{ match: { run: "make" } }], { context: "Be brief.", rollout: { stage } }));
    const audience = { now: 0 };
    expect(contextFor(setAt("enforced"), audience)).toBe("thymus policy no-force-push: Be brief.");
    expect(contextFor(setAt("shadow"), audience)).toBe("");
    expect(describeVerdict(judge(setAt("shadow"), "make", { audience }))).toBe("");
  });
});

describe("the index", () => {
  const policies = [...setOf(starterSnapshot()).all(), ...setOf(exampleSnapshot()).all()];
  const unindexed = (set) => ({ ...set, lookUp: () => set.all() });

  it("changes no verdict, packed or not", () => {
    const whole = unindexed(createPolicySet(policies, { engines: ENGINES }));
    const packed = unpackPolicySet(packPolicies(policies), { engines: ENGINES });
    for (const command of Object.values(SPELLINGS).flatMap(({ stop, pass }) => [...stop, ...pass])) {
      expect(judge(packed, command).matches, command).toEqual(judge(whole, command).matches);
    }
  });

  it("changes no verdict on generated paths", () => {
    const path = (roots: string[]) =>
      fc
        .tuple(
          fc.constantFrom(...roots),
          fc.array(fc.constantFrom("a", "b", "repo", "*", "**", "a*", "a.b", "*.b"), {
            minLength: 1,
            maxLength: 3,
          }),
        )
        .map(([root, names]) => root + names.join("/"));
    const target = fc.oneof(path(["", "/", "~/", "../"]), fc.constantFrom(".", "/", "~", "/home"));
    const command = fc.constantFrom("rm %", "rm -r %", "find % -name a -delete");
    fc.assert(
      fc.property(
        path(["", "/", "~/", "**/", "../"]),
        fc.array(fc.tuple(command, target), { minLength: 10 }),
        (glob, calls) => {
          const set = setWithRules({ match: { delete: glob } });
          for (const [form, operand] of calls) {
            const call = form.replace("%", operand);
            for (const place of [at({}), at({ links: { "/repo/a": "/b" } })]) {
              expect(judge(set, call, place).decision, call).toBe(
                judge(unindexed(set), call, place).decision,
              );
            }
          }
        },
      ),
    );
  });

  it("changes no verdict of a rule that names a program and an option, or a loss", () => {
    const words = [
      "-c",
      "a=b",
      "--tag=a",
      "--tag",
      "a",
      "$X",
      "reset",
      "--hard",
      "stash",
      "drop",
      "clean",
      "-f",
    ];
    const calls = fc.array(
      fc
        .tuple(
          fc.constantFrom("git", "python m.py", "other", "rm", "$P"),
          fc.array(fc.constantFrom(...words), { maxLength: 4 }),
        )
        .map(([program, args]) => [program, ...args].join(" ")),
      { minLength: 40 },
    );
    const rule = fc.record({
      run: fc.constantFrom("git", "python", "m.py", "other", "rm", "*"),
      more: fc.constantFrom(
        { options: { "-c": "a*" } },
        { options: { "--tag": "a" } },
        { loses: "any" },
        { loses: "nothing" },
        { loses: "any", delete: "**" },
      ),
      on_unknown: fc.constantFrom("pass", "ask", "ask_on_facts"),
    });
    let matched = 0;
    fc.assert(
      fc.property(rule, calls, ({ run, more, on_unknown }, each) => {
        const set = setWithRules({ match: { run, ...more }, on_unknown });
        for (const call of each) {
          const { matches, lacks } = judge(unindexed(set), call);
          expect(judge(set, call), call).toMatchObject({ matches, lacks });
          matched += matches.length;
        }
      }),
    );
    expect(matched).toBeGreaterThan(100);
  });

  it("changes no verdict on generated hosts and tools", () => {
    const name = (separator: string, ...parts: string[]) =>
      fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((each) => each.join(separator));
    const wild = ["a", "ab", "*", "*b", "a*"];
    const calls = fc.array(
      fc.oneof(
        name(".", "a", "ab").map((host) => `curl https://${host}`),
        name("/", "a", "ab").map((tool) => ({ tool, input: {} })),
      ),
      { minLength: 20 },
    );
    fc.assert(
      fc.property(name(".", ...wild), name("/", ...wild), calls, (fetch, tool, each) => {
        const set = setWithRules({ match: [{ fetch }, { tool }] });
        for (const call of each) expect(judge(set, call).decision).toBe(judge(unindexed(set), call).decision);
      }),
    );
  });

  it("parses only the policies that a call can touch, and loads no engine for the starters", () => {
    const damaged = packPolicies(setOf(starterSnapshot()).all()).replace(
      '[{"id":"destructive-git"',
      "not JSON",
    );
    const set = unpackPolicySet(damaged, { engines: {} });
    expect(judge(set, "ls && cat id_rsa").decision).toBe("deny");
    expect(judge(set, "git status && git log -3").decision).toBe("pass");
    expect(() => judge(set, "git push")).toThrow(SyntaxError);
  });

  it("refuses text that was cut short", () => {
    const cut = packPolicies(policies).split("\n").slice(0, -1).join("\n");
    expect(() => unpackPolicySet(cut, { engines: ENGINES })).toThrow(/cut short/);
  });
});
