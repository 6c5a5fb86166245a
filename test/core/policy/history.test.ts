import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { effectsOf } from "../../../app/core/effects/effects-of.ts";
import { describeVerdict } from "../../../app/core/policy/wording.ts";
import {
  recordCall,
  recordFinish,
  recordStart,
  startHistory,
  UNKNOWN_HISTORY,
} from "../../../app/core/policy/history.ts";
import { judge, setWithRules, shell, write } from "../../support/policies.ts";

const requires = { match: { run: "make test" }, succeeded: true, since: { modify: "src/**" } };
const ran = (command: string, ending: object = { succeeded: true }) => ({ ...shell(command), ...ending });
const edit = { ...write("src/a"), succeeded: true };
const after = (set, calls, from = startHistory(set)) =>
  calls.reduce(
    (history, call) => recordCall(set, JSON.parse(JSON.stringify(history)), call, TEST_PLACE),
    from,
  );

describe("requires", () => {
  const set = setWithRules({ match: { run: "git push" }, requires, on_unknown: "ask" });

  it.each([
    ["nothing", [], "deny"],
    ["a pass", [edit, ran("make test")], "pass"],
    ["a failure", [edit, ran("make test", { succeeded: false })], "deny"],
    ["a pass, then an edit", [ran("make test"), edit], "deny"],
    ["a pass, then an edit that failed", [ran("make test"), { ...edit, succeeded: false }], "pass"],
    [
      "a pass, then a command that failed midway",
      [ran("make test"), ran("rm src/a; false", { succeeded: false })],
      "deny",
    ],
    ["a pass, then an edit elsewhere", [ran("make test"), ran("touch README")], "pass"],
    ["an edit and a pass in one call", [ran("touch src/a && make test")], "pass"],
    ["a pass and an edit in one call", [ran("make test && touch src/a")], "deny"],
    ["a run with no exit status", [ran("make test", {})], "ask"],
    ["a run whose status a pipe hides", [ran("make test | tail")], "deny"],
    ["a pass, then an edit of an unknown file", [ran("make test"), ran('touch "$(pick)"')], "ask"],
    ["an unknown command", [ran("$(pick)")], "deny"],
  ])("after %s", (_, calls, decision) => {
    expect(judge(set, "git push", { history: after(set, calls) }).decision).toBe(decision);
  });

  it.each([
    ["make test && git push", "pass"],
    ["make test; git push", "deny"],
    ["make test || git push", "deny"],
    ["git push && make test", "deny"],
    ["make test && touch src/a && git push", "deny"],
  ])("within the call %s", (command, decision) => expect(judge(set, command).decision).toBe(decision));

  it("obeys on_unknown until the session itself settles a missed history", () => {
    const lenient = setWithRules({ match: { run: "git push" }, requires });
    expect(judge(lenient, "git push", { history: UNKNOWN_HISTORY }).decision).toBe("pass");
    expect(judge(set, "git push", { history: UNKNOWN_HISTORY }).decision).toBe("ask");
    expect(judge(set, "git push", { history: after(set, [edit], UNKNOWN_HISTORY) }).decision).toBe("deny");
  });

  it("keeps a session's history when the rule is reworded, but not when the requirement changes", () => {
    const history = after(set, [ran("make test")]);
    const changed = (fields) =>
      setWithRules({ match: { run: "git push" }, requires, on_unknown: "ask", ...fields });
    expect(judge(changed({ message: "Test first." }), "git push", { history }).decision).toBe("pass");
    expect(
      judge(changed({ requires: { match: { run: "make lint" } } }), "git push", { history }).decision,
    ).toBe("ask");
  });

  it("matches the earlier call's output", () => {
    const byResult = setWithRules({
      match: { run: "git push" },
      requires: { match: { run: "make" }, result: "^0 failed" },
      on_unknown: "ask",
    });
    const decisions = ["ok\n0 failed", "10 failed", undefined].map(
      (result) =>
        judge(byResult, "git push", { history: after(byResult, [ran("make", { result })]) }).decision,
    );
    expect(decisions).toEqual(["pass", "deny", "ask"]);
  });

  it("leaves output that is too long to search unresolved", () => {
    const costly = { match: { run: "make" }, result: "a[ab]{500}c" };
    const byResult = setWithRules({ match: { run: "git push" }, requires: costly, on_unknown: "ask" });
    const varied = Array.from({ length: 50_000 }, (_, at) => at.toString(2)).join("");
    const history = after(byResult, [
      ran("make", { result: `${varied.replaceAll("0", "a").replaceAll("1", "b")} c` }),
    ]);
    expect(judge(byResult, "git push", { history }).decision).toBe("ask");
  });

  it("does not grow, and is the same object when nothing changed", () => {
    const calls = Array.from({ length: 2_000 }, (_, n) => (n % 2 ? ran("make test") : ran(`touch src/${n}`)));
    const history = after(set, calls);
    expect(history).toEqual(after(set, calls.slice(0, 2)));
    expect(recordCall(set, history, ran("make test"), TEST_PLACE)).toBe(history);
  });
});

describe("finish", () => {
  const set = setWithRules({ event: "finish", match: { write: "src/**" }, requires });
  const play = (...steps) => {
    let history = startHistory(set);
    return steps.flatMap((step) => {
      const verdict = judge(set, step, { history });
      history =
        step === "finish" ? recordFinish(history, verdict) : recordCall(set, history, step, TEST_PLACE);
      return step === "finish" ? [verdict.decision] : [];
    });
  };
  const finishes = (n: number) => Array(n).fill("finish");

  it("applies only once the session has done what match names", () => {
    expect(play("finish", edit, "finish", ran("make test"), "finish")).toEqual(["pass", "deny", "pass"]);
  });

  it("refuses three times, then lets go until there is new work", () => {
    expect(play(edit, ...finishes(5), edit, "finish")).toEqual([
      "deny",
      "deny",
      "deny",
      "warn",
      "warn",
      "deny",
    ]);
  });

  it("is capped even when the agent edits between attempts", () => {
    expect(play(...finishes(4).flatMap((finish) => [edit, finish]))).toEqual([
      "deny",
      "deny",
      "deny",
      "warn",
    ]);
  });

  it("never judges a call", () => expect(judge(set, edit).decision).toBe("pass"));
});

describe("a required step whose outcome is hidden", () => {
  const set = setWithRules({ match: { run: "git push" }, requires }, { event: "finish", requires });
  const backgrounded = { tool: "Bash", input: { command: "make test", run_in_background: true } };

  it.each([
    ran("make test 2>&1 | tail"),
    ran("make test || true"),
    ran("make test; echo done"),
    ran("make test &"),
    ran("tmux new -d 'make test'"),
    ran("make test | tail", {}),
    backgrounded,
  ])("does not count, and the agent is told why: $input.command", (call) => {
    const history = after(set, [edit, call]);
    for (const last of ["git push", "finish"])
      expect(describeVerdict(judge(set, last, { history }))).toMatch(/^Stopped .* run it plainly/);
    expect(judge(set, "git push", { history: after(set, [ran("make test")], history) }).decision).toBe(
      "pass",
    );
    expect(describeVerdict(judge(set, "git push", { history: after(set, [edit], history) }))).not.toMatch(
      /plainly/,
    );
  });

  it("is named within one call too", () => {
    expect(describeVerdict(judge(set, "make test | tail && git push"))).toMatch(/run it plainly/);
  });

  it.each([ran("set -o pipefail; make test | tail"), ran("make test || exit 1"), ran("make test", {})])(
    "is not $input.command",
    (call) => expect(judge(set, "git push", { history: after(set, [edit, call]) }).decision).toBe("pass"),
  );
});

describe("a required step that overlaps other calls", () => {
  const set = setWithRules({ match: { run: "git push" }, requires });
  const begin = (history, call) => recordStart(set, history, call, TEST_PLACE, effectsOf(call, TEST_PLACE));

  it.each([ran("make test"), { ...ran("make test"), id: "call-1" }])(
    "does not cover an edit made meanwhile",
    (test) => {
      const history = after(set, [edit, test], begin(startHistory(set), test));
      expect(describeVerdict(judge(set, "git push", { history }))).toMatch(/changed while it ran/);
      expect(judge(set, "git push", { history: after(set, [test], begin(history, test)) }).decision).toBe(
        "pass",
      );
    },
  );

  it("counts after an edit elsewhere, or its own", () => {
    const test = ran("touch src/a && make test");
    const history = after(set, [ran("touch README"), test], begin(startHistory(set), test));
    expect(judge(set, "git push", { history }).decision).toBe("pass");
  });

  it("is forgotten if it never ends", () => {
    const calls = Array.from({ length: 100 }, (_, id) => ({ ...ran("make test"), id: `${id}` }));
    expect(calls.reduce(begin, startHistory(set)).running).toHaveLength(16);
  });
});

describe("same_path", () => {
  const sameFile = { match: { read: "**" }, since: { write: "**" }, same_path: true };
  const set = setWithRules({ match: { write: "**" }, requires: sameFile, on_unknown: "ask" });
  const editTool = { tool: "Edit", input: { file_path: "/repo/a", old_string: "x", new_string: "y" } };
  const patch = { tool: "apply_patch", input: { patch: "*** Update File: a\n@@\n-x\n+y" } };

  it.each([
    [[], editTool, "deny"],
    [[], patch, "deny"],
    [[], "sed -i s/x/y/ b a", "deny"],
    [["cat b"], editTool, "deny"],
    [["cat a"], editTool, "pass"],
    [["cd src && head ../a"], patch, "pass"],
    [["cat *"], editTool, "pass"],
    [["grep -r x ."], editTool, "deny"],
    [["cat a"], "sed -i s/x/y/ a b", "deny"],
    [[], "cat a && sed -i s/x/y/ a", "pass"],
    [["cat a b", "touch b"], editTool, "pass"],
    [["cat a b", "touch a"], editTool, "deny"],
    [["cat a"], "sed -i s/x/y/ *", "ask"],
  ])("after %j, %j", (earlier, call, decision) => {
    const history = after(
      set,
      earlier.map((command) => ran(command)),
    );
    expect(judge(set, call, { history }).decision).toBe(decision);
  });

  it("agrees with a set of the files read since they were written", () => {
    const step = fc.tuple(fc.constantFrom("cat", "touch"), fc.constantFrom("a", "b", "a.b", "d/a"));
    fc.assert(
      fc.property(fc.array(step, { maxLength: 8 }), fc.boolean(), (steps, isOneCall) => {
        const commands = steps.map((each) => each.join(" "));
        const history = after(
          set,
          (isOneCall ? [commands.join(" && ")] : commands).map((each) => ran(each)),
        );
        const isRead = steps.findLast(([, file]) => file === "a")?.[0] === "cat";
        expect(judge(set, editTool, { history }).decision).toBe(isRead ? "pass" : "deny");
      }),
    );
  });

  it("keeps the latest files, and no longer knows of the others", () => {
    const history = after(set, [
      ran("cat a"),
      ran(`cat ${Array.from({ length: 600 }, (_, at) => `f${at}`).join(" ")}`),
    ]);
    expect(Object.keys(Object.values(history.paths)[0])).toHaveLength(500);
    expect(["touch f599", "touch a"].map((call) => judge(set, call, { history }).decision)).toEqual([
      "pass",
      "ask",
    ]);
  });
});
