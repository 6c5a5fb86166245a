import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Sandbox } from "../support/sandbox.ts";
import type { Client } from "./clients.ts";
import type { ScriptedModel } from "./scripted-model.ts";

const HUNG_AFTER_MS = 200_000;

/** Points the client in this sandbox at the model. Call it before `thymus install`. */
export function configure(box: Sandbox, client: Client, model: ScriptedModel) {
  const files = Object.entries(client.homeFiles(model.url, box.repo));
  box.write(Object.fromEntries(files.map(([name, content]) => [path.join(box.home, name), content])));
}

/** Runs one headless session in the sandbox's repository, in a process group of its own. */
export async function drive(box: Sandbox, client: Client, model: ScriptedModel, args = client.args("go")) {
  const [program, ...leading] = client.program;
  const child = spawn(program, [...leading, ...args], {
    cwd: box.repo,
    env: { ...box.env, ...client.env(model.url) },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const timer = setTimeout(() => process.kill(-child.pid, "SIGKILL"), HUNG_AFTER_MS);
  const [exit] = await once(child, "close").finally(() => clearTimeout(timer));
  return { exit, output };
}
