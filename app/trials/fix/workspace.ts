/** Sets a run's workspace up, with the scratch folder's environment: none of the user's settings apply. */
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import { type Files, ROOT } from "../../core/records/files.ts";
import { applyEdits, readWorkingTree } from "../../git/working-tree.ts";
import { requireClone } from "../../machine/clone.ts";
import { packagePath } from "../../machine/package-root.ts";
import { loadDelivery } from "../../machine/skill-copies.ts";
import { lastWords, type AgentRunner } from "../runner/agent.ts";
import { runProcess } from "../runner/process.ts";
import type { Scratch } from "../runner/scratch.ts";
import type { TrialPlan } from "./plan.ts";

const SET_UP_LIMITS = { timeMs: 300_000, outputBytes: 2 ** 24 };
const GIT_CONFIG =
  "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";

const sh = (script: string): string[] => ["sh", "-c", script];

export function writeFiles(folder: string, files: Files, remove: readonly string[] = []): void {
  applyEdits(
    folder,
    new Map([...readWorkingTree(folder, [...remove, ...files.keys()]).keys()].map((name) => [name, null])),
  );
  applyEdits(folder, files);
  for (const [name, file] of files) {
    if (file.mode !== "symlink") continue;
    rmSync(path.join(folder, name));
    symlinkSync(Buffer.from(file.read()), path.join(folder, name));
  }
}

export async function startRepository(runner: AgentRunner, scratch: Scratch): Promise<void> {
  writeFileSync(path.join(scratch.home, ".gitconfig"), GIT_CONFIG);
  await setUp(runner, scratch, sh("git init -q && git add -A && git commit -q --allow-empty -m Start"));
}

/**
 * Installs the control with `thymus install`, as a user would. The commit that holds the records is then undone, so
 * that every arm has the same workspace: with no remote, the hook keeps the copy that it adopted.
 */
export async function installControl(
  runner: AgentRunner,
  scratch: Scratch,
  control: NonNullable<TrialPlan["control"]>,
): Promise<void> {
  rmSync(path.join(scratch.workspace, ROOT), { recursive: true, force: true });
  writeFiles(scratch.workspace, control.records);
  await setUp(runner, scratch, sh(`git add -A -f ${ROOT} && git commit -q --allow-empty -m Control`));
  const thymus = [process.execPath, packagePath("dist/cli.js")];
  await setUp(runner, scratch, [...thymus, "install", "--yes", "--agent", runner.agent.preset ?? ""]);
  await setUp(runner, scratch, ["git", "reset", "-q", "--hard", "HEAD^"]);
  if (control.kind === "skill") requireDelivered(runner, scratch, control.ref);
}

/** Otherwise the third arm would be the second again, and the trial would be paid for in vain. */
function requireDelivered({ agent }: AgentRunner, { env, workspace }: Scratch, ref: string): void {
  const delivery = loadDelivery(requireClone(env, workspace));
  if (delivery?.copies.some(({ agents }) => agents.some((name) => name === agent.preset))) return;
  throw new ThymusError(
    `${ref} does not reach ${agent.preset} in a run's workspace.`,
    delivery?.problems[0] ??
      `See that its scope covers that agent and a folder named ${path.basename(workspace)}, and names no users.`,
  );
}

async function setUp(runner: AgentRunner, scratch: Scratch, command: string[]): Promise<void> {
  const ended = await runProcess(command, scratch, { limits: { ...runner.limits, ...SET_UP_LIMITS } });
  if (ended.ending === "finished") return;
  throw new ThymusError(
    `A run could not be set up: ${lastWords(runner, ended)}`,
    "Fix that and run the same command. Finished runs are kept.",
  );
}
