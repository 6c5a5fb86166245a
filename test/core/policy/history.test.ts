import { describe, expect, it } from "vitest";
import { TEST_PLACE } from "../../../app/core/effects/call.ts";
import { recordCall, recordFinish, startHistory, UNKNOWN_HISTORY } from "../../../app/core/policy/history.ts";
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
    const costly = { match: { run: "make" }, result: "[ab]{500}c" };
    const byResult = setWithRules({ match: { run: "git push" }, requires: costly, on_unknown: "ask" });
    const history = after(byResult, [ran("make", { result: "a".repeat(1_000_000) })]);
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
