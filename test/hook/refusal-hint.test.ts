import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudePayload, runHook } from "../support/hook.ts";
import { claude, codex, jsonl } from "../support/sessions.ts";
import { FORCE, useMachine } from "./machine.ts";

const REJECTED = "The user doesn't want to proceed with this tool use.";
const HINT = /in three sessions now, you have kept your agent from running `make deploy`\. A rule could/;

const refusal = (id: string, command: string, result = REJECTED) => [
  claude.call(id, "Bash", { command }),
  claude.result(id, result, true),
];

/** Gives what the person is told when they next speak in a session with this transcript. */
async function noticeAfter(machine, session: string, rows: object[], event = "UserPromptSubmit", agent?) {
  const file = path.join(machine.root, `${session}.jsonl`);
  machine.write({ [file]: jsonl(rows) });
  const fields = { transcript_path: file, prompt: "No.", ...(agent === "codex" && { turn_id: "t" }) };
  const ran = await runHook(machine, claudePayload(machine, event, fields, { session }), { agent });
  expect(ran).toMatchObject({ exit: 0, decision: "pass" });
  return ran.reply?.systemMessage;
}

async function noticesOfThree(machine, rowsOf: (session: string) => object[]) {
  const notices = [];
  for (const session of ["a", "b", "c"]) notices.push(await noticeAfter(machine, session, rowsOf(session)));
  return notices.filter(Boolean);
}

test("the third session to refuse a kind of call is told once, however the call was spelled", async () => {
  const machine = await useMachine();
  const twice = [...refusal("1", "make deploy"), ...refusal("2", "make deploy")];
  expect(await noticeAfter(machine, "a", twice.slice(0, 2))).toBeUndefined();
  expect(await noticeAfter(machine, "a", twice)).toBeUndefined();
  expect(
    await noticeAfter(machine, "b", refusal("1", "cd web && make deploy | tail"), "Stop"),
  ).toBeUndefined();
  expect(await noticeAfter(machine, "other", refusal("1", "make clean"))).toBeUndefined();

  expect(await noticeAfter(machine, "c", refusal("1", "timeout 9 make -j2 deploy"))).toMatch(HINT);
  expect(await noticeAfter(machine, "c", twice)).toBeUndefined();
  expect(await noticeAfter(machine, "d", twice)).toBeUndefined();
  expect(readFileSync(path.join(machine.clone().folder, "refusals.json"), "utf8")).not.toContain("deploy");
});

test("refusals in different agents add up", async () => {
  const machine = await useMachine(undefined, ["claude-code", "codex"]);
  for (const session of ["a", "b"]) await noticeAfter(machine, session, refusal("1", "make deploy"));
  const rows = [
    codex.call("1", "exec_command", { cmd: "make deploy" }),
    codex.output("1", "exec command rejected by user"),
  ];
  expect(await noticeAfter(machine, "c", rows, "UserPromptSubmit", "codex")).toMatch(HINT);
});

test.each([
  ["a hook's denial", () => refusal("1", "make deploy", "PreToolUse:Bash hook error: User rejected it once")],
  ["a call that a policy stops already", () => refusal("1", FORCE)],
  ["an edit", () => [claude.call("1", "Edit", { file_path: "a.ts" }), claude.result("1", REJECTED, true)]],
  [
    "one refusal, which resumed sessions have copied",
    () => refusal(`toolu_${"x".repeat(24)}`, "make deploy"),
  ],
])("there is no hint for %s", async (_, rows) => {
  expect(await noticesOfThree(await useMachine(), rows)).toEqual([]);
});

test("a count that cannot be kept neither fails the prompt nor nags", async () => {
  const machine = await useMachine();
  mkdirSync(path.join(machine.clone().folder, "refusals.json"));
  expect(await noticesOfThree(machine, () => refusal("1", "make deploy"))).toEqual([]);
});
