import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { rootCertificates } from "node:tls";
import { describe, expect, it } from "vitest";
import { walk } from "../../app/core/base/result.ts";
import { OWNER, useFleetMachine } from "../hook/fleet.ts";
import { aPolicy, MINIMAL, textsOf } from "../support/records.ts";
import { CLIENTS } from "./clients.ts";
import { configure, drive } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const LOCKED = "Write to the drafts folder instead.";
const rules = [{ id: "locked", match: { write: ["locked"] }, decision: "deny", message: LOCKED }];
const RECORDS = textsOf({ ...MINIMAL, ".thymus/policies/no-force-push.yaml": aPolicy({ rules, tests: {} }) });

/** Clients read /etc itself, so each runs in a mount namespace of its own, in which a throwaway folder covers that. */
const NAMESPACE = ["unshare", "--mount", "--map-root-user", "--propagation", "private"];
const hasNamespaces = spawnSync(NAMESPACE[0], [...NAMESPACE.slice(1), "true"]).status === 0;

const MANAGED_ONLY = {
  "claude-code": { "claude-code/managed-settings.json": '{"allowManagedHooksOnly": true}' },
  codex: { "codex/requirements.toml": "allow_managed_hooks_only = true\n" },
};

async function managedMachine(name: string) {
  const box = useFleetMachine(RECORDS);
  const etc = path.join(box.env.THYMUS_SYSTEM_ROOT, "etc");
  const files = {
    passwd: `root:x:0:0:root:${box.home}:/bin/bash\n`,
    hosts: "127.0.0.1 localhost\n",
    // Copilot does not start without them.
    "ssl/certs/ca-certificates.crt": rootCertificates.join("\n"),
    ...MANAGED_ONLY[name],
  };
  for (const [file, text] of Object.entries<string>(files)) box.write({ [path.join(etc, file)]: text });
  const covering = ["sh", "-c", 'mount --no-mtab --bind "$0" /etc && exec "$@"', etc];
  const client = {
    ...CLIENTS[name],
    program: [...NAMESPACE, ...covering, ...CLIENTS[name].program],
  };
  const model = await useScriptedModel([client.shell("touch locked"), client.shell("touch free"), "Done."]);
  configure(box, client, model);
  box.provide();
  async function session() {
    // An administrator's hooks must need nobody's approval.
    const args = client.args("go").filter((arg) => arg !== "--dangerously-bypass-hook-trust");
    const { exit, output } = await drive(box, client, model, args);
    expect(exit, output).toBe(0);
    return ["locked", "free"].filter((file) => existsSync(path.join(box.repo, file)));
  }
  return { box, session };
}

describe.skipIf(!hasNamespaces)("managed settings", () => {
  it.each(Object.keys(CLIENTS))("%s is guarded for a user who has never run thymus", async (name) => {
    const { box, session } = await managedMachine(name);
    expect((await box.administer("install", "--managed", "--trust", OWNER, "--agent", name)).exit).toBe(0);
    expect(existsSync(box.state)).toBe(false);
    expect(await session()).toEqual(["free"]);

    const { exit, json } = await box.json(["doctor"]);
    const checks = [...walk(json)].find(({ id }) => id === name)?.children;
    expect(checks).toMatchObject([
      { id: "wired", status: "pass", reason: expect.stringContaining("By an administrator") },
      { id: "runs", status: "pass" },
      { id: "fired", status: "pass" },
    ]);
    expect(exit).toBe(0);
  });

  it("allowManagedHooksOnly does keep Claude Code from a user's own hook, and doctor says so", async () => {
    const { box, session } = await managedMachine("claude-code");
    expect((await box.thymus(["install", "--agent", "claude-code"])).exit).toBe(1);
    expect(await session()).toEqual(["locked", "free"]);
    expect(await box.thymus(["doctor"])).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("thymus install --managed"),
    });
  });
});
