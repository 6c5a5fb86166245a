import { describe, expect, it } from "vitest";
import { correctionsIn } from "../../../app/core/traces/corrections.ts";
import { claude, codex, jsonl, read } from "../../support/sessions.ts";

const REJECTED = "The user doesn't want to proceed with this tool use.";
const run = (id: string, result: string, failed = false) => [
  claude.call(id, "Bash", { command: "make deploy" }),
  claude.result(id, result, failed),
];
const correctionsOf = (rows: object[]) => correctionsIn(read(jsonl(rows)).traces[0]);

describe("a person's corrections", () => {
  it("takes the words given with a refusal, else the next that the person speaks", () => {
    expect(
      correctionsOf([
        ...run("a", `${REJECTED} To tell you how to proceed, the user said:\nnot today`, true),
        ...run("b", REJECTED, true),
        claude.user("[Request interrupted by user for tool use]"),
        claude.user("<bash-input>git status</bash-input>"),
        claude.user("Leave that to CI."),
      ]),
    ).toEqual([
      { call: 1, kind: "refused", words: "not today" },
      { call: 2, kind: "refused", words: "Leave that to CI." },
    ]);
  });

  it.each([
    "PreToolUse:Bash hook error: Stopped by thymus policy deploys",
    "Permission to use Bash with command make deploy has been denied.",
    "Claude requested permissions to use Bash, but you haven't granted it yet.",
  ])("leaves out a denial that is no person's: %s", (text) => {
    expect(correctionsOf([...run("a", text, true), claude.user("Go on.")])).toEqual([]);
  });

  it("leaves out output that only quotes a refusal", () => {
    expect(correctionsOf(run("a", REJECTED))).toEqual([]);
  });

  it("marks an interruption that came after the person had spoken again", () => {
    const stop = claude.user("[Request interrupted by user]");
    expect(correctionsOf([...run("a", "ok"), stop, ...run("b", "ok"), claude.user("Next."), stop])).toEqual([
      { call: 1, kind: "interrupted" },
      { call: 2, kind: "interrupted", late: true },
    ]);
  });

  it("reads Codex's refusals and aborts", () => {
    const rows = ["exec command rejected by user", "aborted by user after 21.0s"].flatMap((output, at) => [
      codex.call(`c${at}`, "exec_command", { cmd: "make deploy" }),
      codex.output(`c${at}`, output),
    ]);
    expect(correctionsOf([codex.meta("/repo"), ...rows]).map(({ kind }) => kind)).toEqual([
      "refused",
      "interrupted",
    ]);
  });
});
