/** What a machine publishes of an override, where a merged config asks for names. */
import { chmodSync, renameSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { loadQueuedOverrides } from "../../app/machine/named-overrides.ts";
import { askHook, claudePayload, runHook } from "../support/hook.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { hasTmux, inTerminal } from "../support/terminal.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { aRule, FORCE, POLICY, policyFile, useMachine, useProject } from "./machine.ts";

const CONFIG = ".thymus/config.yaml";
const NAMING = {
  format: 1,
  evidence: { name_overrides: true },
  identities: { "dev@example.com": "dev-login" },
};
const ASKS = policyFile("careful", {
  rules: [aRule({ id: "publish", decision: "ask", match: { run: "npm publish" } })],
});

function published(box: ReturnType<typeof useProject>) {
  const remote = (...args: string[]) => box.git(`--git-dir=${box.remote}`, ...args);
  if (!remote("branch", "--list", "thymus/evidence")) return [];
  const paths = remote("ls-tree", "-r", "--name-only", "thymus/evidence").split("\n");
  return paths
    .filter((path) => path !== "vercel.json")
    .map((path) => JSON.parse(remote("show", `thymus/evidence:${path}`)));
}

const say = (box, prompt: string) => runHook(box, claudePayload(box, "UserPromptSubmit", { prompt }));

test("by default an override needs no reason, and nothing is published", async () => {
  const box = await useMachine();
  const { event } = await askHook(box, FORCE);
  expect(await box.inTerminal("override", event!, "--yes")).toMatchObject({ exit: 0 });
  await box.thymus(["sync"]);
  expect(published(box)).toEqual([]);
});

test("an override is published with its person, rule, time and reason, without its command or any counts", async () => {
  const box = await useMachine({ [POLICY]: aPolicy(), [CONFIG]: NAMING });
  const { event } = await askHook(box, FORCE);
  const unexplained = await box.inTerminal("override", event!, "--yes");
  expect(unexplained).toMatchObject({
    exit: 2,
    stdout: expect.stringMatching(/your name \(dev-login\).*--reason/s),
  });
  expect((await askHook(box, FORCE)).decision).toBe("deny");

  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  await box.inTerminal("override", event!, "--yes", "--reason", `To remove ${token}`);
  expect((await askHook(box, FORCE)).decision).toBe("pass");
  expect(published(box)).toEqual([
    {
      format: 1,
      event,
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      person: "dev-login",
      how: "override",
      reason: "To remove REDACTED",
      rules: [{ ref: "policies/no-force-push", hash: expect.stringMatching(/^sha256:/), rule: "forced" }],
    },
  ]);
});

test.skipIf(!hasTmux)("a person who is told and declines publishes nothing", async () => {
  const box = await useMachine({ [POLICY]: aPolicy(), [CONFIG]: NAMING });
  const { event } = await askHook(box, FORCE);
  const screen = await inTerminal(
    box,
    ["override", event!],
    [
      ["Why?", "A test", "Enter"],
      ["once?", "n"],
    ],
  );
  expect(screen).toMatch(/your name \(dev-login\).*It stays stopped/s);
  await box.thymus(["sync"]);
  expect(published(box)).toEqual([]);
});

test("offline, an override holds and its record waits for the next sync", async () => {
  const box = await useMachine({ [POLICY]: aPolicy(), [CONFIG]: NAMING });
  const { event } = await askHook(box, FORCE);
  renameSync(box.remote, `${box.remote}.away`);
  const ran = await box.inTerminal("override", event!, "--yes", "--reason", "On a train");
  expect(ran).toMatchObject({ exit: 0, stdout: expect.stringContaining("The record is kept") });
  expect((await askHook(box, FORCE)).decision).toBe("pass");
  expect((await box.thymus(["doctor"])).stdout).toContain("1 named override has not been pushed");
  renameSync(`${box.remote}.away`, box.remote);
  expect((await box.thymus(["sync"])).stdout).toContain("Pushed 1 named override");
  expect((await box.thymus(["sync"])).stdout).not.toContain("named override");
  expect(published(box)).toMatchObject([{ reason: "On a train" }]);
});

test("sync tells of the overrides that it pushed, though the counts are then refused", async () => {
  const box = await useMachine({ [POLICY]: aPolicy(), [CONFIG]: NAMING });
  const { event } = await askHook(box, FORCE);
  renameSync(box.remote, `${box.remote}.away`);
  await box.inTerminal("override", event!, "--yes", "--reason", "On a train");
  renameSync(`${box.remote}.away`, box.remote);
  const onlyCreates = `${box.remote}/hooks/update`;
  box.write({ [onlyCreates]: '#!/bin/sh\n! git rev-parse --quiet --verify "$1"\n' });
  chmodSync(onlyCreates, 0o755);
  const { exit, json } = await box.json(["sync", "--share"]);
  expect(published(box)).toMatchObject([{ reason: "On a train" }]);
  expect([exit, json.evidence]).toMatchObject([
    2,
    { overrides: { pushed: 1, waiting: 0 }, pushed: [], error: expect.any(String) },
  ]);
});

test.each([true, false])(
  "uninstall pushes a record that waits, or keeps it for the next clone (online: %s)",
  async (online) => {
    const box = await useMachine({ [POLICY]: aPolicy(), [CONFIG]: NAMING });
    const { event } = await askHook(box, FORCE);
    renameSync(box.remote, `${box.remote}.away`);
    await box.inTerminal("override", event!, "--yes", "--reason", "On a train");
    if (online) renameSync(`${box.remote}.away`, box.remote);
    const { exit, stderr } = await box.thymus(["uninstall", "--yes"]);
    expect([exit, stderr.includes("is kept for another clone")]).toEqual([0, !online]);
    if (!online) {
      renameSync(`${box.remote}.away`, box.remote);
      await box.thymus(["install"]);
      await box.thymus(["sync"]);
    }
    expect(published(box)).toHaveLength(1);
  },
);

test("thymus allow counts only for a question that came with the notice", async () => {
  const box = await useMachine(ASKS);
  expect((await askHook(box, "npm publish")).reason).not.toContain("your name");
  box.merge({ [CONFIG]: NAMING });
  await box.thymus(["sync"]);
  expect((await say(box, "thymus allow")).reply.systemMessage).toMatch(/nothing was allowed.*dev-login/);

  const asked = await askHook(box, "npm publish");
  expect(asked).toMatchObject({ decision: "ask", reason: expect.stringContaining("your name (dev-login)") });

  await say(box, "thymus allow because the release is due");
  expect((await askHook(box, "npm publish")).decision).toBe("pass");
  await vi.waitFor(() => expect(loadQueuedOverrides(box.clone()).size).toBe(0), 60_000);
  expect(published(box)).toMatchObject([
    { event: asked.event, how: "allow", reason: "the release is due", rules: [{ rule: "publish" }] },
  ]);
});

test("where no prompt shows, the person is told beside the denial", async () => {
  const box = await useMachine({ ...ASKS, [CONFIG]: NAMING });
  const call = { tool_name: "Bash", tool_input: { command: "npm publish" }, permission_mode: "a-new-mode" };
  expect(await runHook(box, claudePayload(box, "PreToolUse", call))).toMatchObject({
    decision: "deny",
    reply: { systemMessage: expect.stringContaining("your name (dev-login)") },
  });
});

test("a central setting binds a project, whose branch does not give away the central names", async () => {
  const url = "https://git.example.com/example-org/policies.git";
  const central = useSandbox().initRepo(
    textsOf({ ...MINIMAL, [POLICY]: aPolicy({ reach: "global" }), [CONFIG]: NAMING }),
  );
  const own = {
    extends: url,
    evidence: { name_overrides: false },
    identities: { "dev@example.com": "other" },
  };
  const box = useProject({ [CONFIG]: { format: 1, ...own } });
  box.git("config", "--global", `url.${central.repo}.insteadOf`, url);
  await box.thymus(["install", "--agent", "claude-code"]);
  await box.inTerminal("override", (await askHook(box, FORCE)).event!, "--yes", "--reason", "An import");
  expect(published(box)).toMatchObject([{ person: "dev-login" }]);
  expect(JSON.stringify(published(box))).not.toMatch(/force/);
});
