import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { requireClone } from "../../app/machine/clone.ts";
import { readLog } from "../../app/machine/log.ts";
import { loadTraces } from "../../app/machine/trace-files.ts";
import { findTranscripts } from "../../app/machine/transcripts.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const CONTEXT = "The locked folder belongs to another team.";
const LOCKED = "Write to the drafts folder instead.";
const ASKED = "A person signs off each release.";
const UNCHECKED = "List the file named ready before you finish.";

const rules = [
  { id: "locked", match: { write: ["locked/**"] }, decision: "deny", message: LOCKED },
  { id: "release", match: { write: ["released"] }, decision: "ask", message: ASKED },
  {
    id: "checked",
    event: "finish",
    match: { write: ["source"] },
    requires: { match: { run: "ls", args: ["ready"] }, succeeded: true },
    decision: "deny",
    message: UNCHECKED,
  },
];

const RECORDS = textsOf({
  ...MINIMAL,
  ".thymus/policies/no-force-push.yaml": aPolicy({
    context: CONTEXT,
    rules,
    tests: { stop: ["touch locked/a"] },
  }),
  "locked/keep": "",
});

/** One session of a client that `thymus install` has wired, and then a replay of the client's own transcript. */
async function guardedSession(name: string, client, script: (repo: string) => (object | string)[]) {
  const box = useSandbox().initRepo(RECORDS);
  const model = await useScriptedModel(script(box.repo));
  configure(box, client, model);
  expect((await box.thymus(["install", "--agent", name, "--yes"])).exit).toBe(0);
  const { exit, output } = await drive(box, client, model);
  expect(exit, output).toBe(0);

  const [{ file }] = findTranscripts(box.repo, box.env);
  const [trace] = loadTraces(file, box.env).traces;
  const { json } = await box.json(["replay"]);
  expect([trace.agent.name, trace.place.workspace, trace.finished]).toEqual([name, box.repo, true]);
  expect(json).toMatchObject({ traces: 1, errors: [] });

  const log = readLog(requireClone(box.env, box.repo));
  const live = (kind: string) =>
    log.filter((line) => line.kind === kind).map((line) => line.matches?.[0].rule);
  const replayedAt = (position) => json.stops.find(({ call }) => call === position)?.rule;
  return {
    model,
    exists: (file: string) => existsSync(path.join(box.repo, file)),
    endings: trace.calls.map(({ status, succeeded }) => (status === "executed" ? succeeded : status)),
    unknown: json.unknown,
    live: live("call"),
    replayed: trace.calls.map((_call, index) => replayedAt(index + 1)),
    liveFinishes: live("finish"),
    replayedFinish: replayedAt("finish"),
  };
}

it.each(Object.entries(CLIENTS))("%s obeys the hook, and replay agrees", async (name, client) => {
  const session = await guardedSession(name, client, (repo) => [
    client.shell("touch free"),
    client.shell("touch locked/by-shell"),
    client.write(path.join(repo, "locked/by-tool"), "b\n"),
    client.shell("touch released"),
    client.write(path.join(repo, "source"), "c\n"),
    "Done, unchecked.",
    client.shell("ls ready"),
    "Done, though the check failed.",
    client.shell("touch ready"),
    client.shell("ls ready"),
    "Done, and checked.",
    client.shell("touch one-turn-too-many"),
  ]);

  const files = [
    "free",
    "locked/by-shell",
    "locked/by-tool",
    "released",
    "source",
    "ready",
    "one-turn-too-many",
  ];
  expect.soft(files.filter(session.exists)).toEqual(["free", "source", "ready"]);

  // Each request repeats the conversation, so a text's count rises in the turn after it was said.
  const turnsTold = (text: string) =>
    session.model.requests
      .map((request) => request.split(text).length - 1)
      .flatMap((times, turn, all) => (times > (all[turn - 1] ?? 0) ? [turn] : []));
  expect.soft([CONTEXT, LOCKED, UNCHECKED].map(turnsTold)).toEqual([[0], [2, 3], [6, 8]]);
  expect.soft(turnsTold(ASKED)).toEqual([4]);

  expect.soft(session.endings).toEqual([true, "refused", "refused", "refused", true, false, true, true]);
  expect.soft(session.live).toEqual([undefined, "locked", "locked", "release", ...Array(4).fill(undefined)]);
  expect.soft(session.replayed).toEqual(session.live);
  expect.soft(session.liveFinishes).toEqual(["checked", "checked", undefined]);
  expect.soft([session.replayedFinish, session.unknown]).toEqual([undefined, 0]);
});

it("replay stops the calls that the hook refused in Codex's code mode", async () => {
  const { codex } = CLIENTS;
  const withoutModel = (url: string, workspace: string) =>
    Object.fromEntries(
      Object.entries(codex.homeFiles(url, workspace)).map(([file, text]) => [
        file,
        text.replace(/^model = .*/, ""),
      ]),
    );
  const exec = (input: string) => ({ name: "exec", input });
  const { endings, replayed, unknown } = await guardedSession(
    "codex",
    { ...codex, homeFiles: withoutModel },
    () => [
      exec('await tools.exec_command({ cmd: "touch free" });'),
      exec('await tools.exec_command({ cmd: "touch locked/a" });'),
      exec("for (const name of ['missing']) await tools.exec_command({ cmd: `ls ${name}` });"),
      exec('await tools.apply_patch("*** Begin Patch\\n*** Add File: c\\n+c\\n*** End Patch");'),
      exec("const name = 'b'; await tools.exec_command({ cmd: 'touch locked/' + name });"),
    ],
  );
  // The log never holds a command that was both computed and refused.
  expect({ endings, replayed, unknown }).toEqual({
    endings: [true, "refused", false, true, "refused"],
    replayed: [undefined, "locked", undefined, undefined, undefined],
    unknown: 1,
  });
});
