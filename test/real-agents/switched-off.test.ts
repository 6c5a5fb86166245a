import { existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const { codex } = CLIENTS;
const rules = [{ id: "locked", match: { write: ["locked"] }, decision: "deny", message: "Do not." }];

async function wiredCodex(command: string) {
  const box = useSandbox().initRepo(
    textsOf({ ...MINIMAL, ".thymus/policies/no-force-push.yaml": aPolicy({ rules, tests: {} }) }),
  );
  const model = await useScriptedModel([codex.shell(command), "Done."]);
  configure(box, codex, model);
  expect((await box.thymus(["install", "--agent", "codex", "--yes"])).exit).toBe(0);
  const made = async (file: string) => {
    const { exit, output } = await drive(box, codex, model);
    expect(exit, output).toBe(0);
    return existsSync(path.join(box.repo, file));
  };
  return { box, made };
}

it.each([
  ["stops", '"onFailure"', false],
  ["without onFailure runs", '"unread"', true],
])("Codex %s a call whose hook stalls", async (_name, key, runs) => {
  const { box, made } = await wiredCodex("touch free");
  const hooks = "../home/.codex/hooks.json";
  box.write({
    [hooks]: box.read(hooks).replaceAll('"timeout": 30', '"timeout": 2').replace('"onFailure"', key),
  });
  const launcher = path.join(box.home, ".local/state/thymus/hook/thymus-hook");
  writeFileSync(launcher, '#!/bin/sh\n[ "$2" = before-tool ] && sleep 10\nexit 0\n');
  expect(await made("free")).toBe(runs);
});

it.each([
  ["features.hooks", () => "[features]\nhooks = false"],
  [
    "thymus's hook off",
    (home) => `[hooks.state."${home}/.codex/hooks.json:pre_tool_use:0:0"]\nenabled = false`,
  ],
])("doctor fails where Codex's config keeps it from running the hook: %s", async (said, setting) => {
  const { box, made } = await wiredCodex("touch locked");
  const config = "../home/.codex/config.toml";
  box.write({ [config]: `${box.read(config)}\n${setting(box.home)}\n` });
  expect(await made("locked")).toBe(true);
  expect(await box.thymus(["doctor"])).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining(said),
  });
});
