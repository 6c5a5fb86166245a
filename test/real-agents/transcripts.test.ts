import path from "node:path";
import { expect, it } from "vitest";
import { loadTraces } from "../../app/machine/trace-files.ts";
import { findTranscripts } from "../../app/machine/transcripts.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const rule = { id: "locked", match: { write: ["locked/**"] }, decision: "deny", message: "Leave it." };
const RECORDS = textsOf({
  ...MINIMAL,
  ".thymus/policies/no-force-push.yaml": aPolicy({ rules: [rule], tests: { stop: ["touch locked/a"] } }),
  "locked/keep": "",
});

async function replayAfter(name: string, client, script: (repo: string) => object[]) {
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
  return {
    endings: trace.calls.map(({ status, succeeded }) => (status === "executed" ? succeeded : status)),
    unknown: json.unknown,
    stopped: json.stops.map(({ call }) => call),
  };
}

it.each(Object.entries(CLIENTS))("replay stops the calls that the hook refused %s", async (name, client) => {
  const replayed = await replayAfter(name, client, (repo) => [
    client.shell("touch free"),
    client.shell("touch locked/a"),
    client.shell("ls missing"),
    client.write(path.join(repo, "locked/b"), "b\n"),
    client.write(path.join(repo, "c"), "c\n"),
  ]);
  expect(replayed).toEqual({
    endings: [true, "refused", false, "refused", true],
    stopped: [2, 4],
    unknown: 0,
  });
});

it("and those in Codex's code mode", async () => {
  const { codex } = CLIENTS;
  const withoutModel = (url: string, workspace: string) =>
    Object.fromEntries(
      Object.entries(codex.homeFiles(url, workspace)).map(([file, text]) => [
        file,
        text.replace(/^model = .*/, ""),
      ]),
    );
  const exec = (input: string) => ({ name: "exec", input });
  const replayed = await replayAfter("codex", { ...codex, homeFiles: withoutModel }, () => [
    exec('await tools.exec_command({ cmd: "touch free" });'),
    exec('await tools.exec_command({ cmd: "touch locked/a" });'),
    exec("for (const name of ['missing']) await tools.exec_command({ cmd: `ls ${name}` });"),
    exec('await tools.apply_patch("*** Begin Patch\\n*** Add File: c\\n+c\\n*** End Patch");'),
    exec("const name = 'b'; await tools.exec_command({ cmd: 'touch locked/' + name });"),
  ]);
  // The log never holds a command that was both computed and refused.
  expect(replayed).toEqual({ endings: [true, "refused", false, true, "refused"], stopped: [2], unknown: 1 });
});
