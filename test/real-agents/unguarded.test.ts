import path from "node:path";
import { expect, it } from "vitest";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

// The control for the other tests: a write that is missing there was stopped by thymus, not by the client.
it.each(Object.entries(CLIENTS))("without thymus, %s makes the scripted writes", async (_name, client) => {
  const box = useSandbox().initRepo();
  const model = await useScriptedModel([
    client.shell("mkdir -p locked && echo shell > locked/by-shell.txt"),
    client.write(path.join(box.repo, "locked/by-tool.txt"), "tool\n"),
  ]);
  configure(box, client, model);
  const { exit, output } = await drive(box, client, model);
  expect(exit, output).toBe(0);
  expect([box.read("locked/by-shell.txt"), box.read("locked/by-tool.txt")], output).toEqual([
    "shell\n",
    "tool\n",
  ]);
});
