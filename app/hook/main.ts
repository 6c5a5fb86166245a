import type * as ChildProcess from "node:child_process";
import path from "node:path";
import { parseHookEvent, renderReply } from "../agents/dialects.ts";
import { AGENT_NAMES, MOMENTS, PROBE_VARIABLE, type Wiring } from "../agents/hook-event.ts";
import { whyNodeIsTooOld } from "../core/base/version.ts";
import { ENGINES } from "../core/policy/engines.ts";
import { answerEvent } from "../flows/hook/answer-event.ts";
import type { Host } from "../flows/hook/hook-run.ts";
import { realPathOf } from "../machine/checkout.ts";
import type { Clone } from "../machine/clone.ts";
import { withDeadline } from "./deadline.ts";
import { readPayload, writeReply } from "./stdio.ts";

const REBUILD_MS = 15_000;

/**
 * Runs the hook that is installed in `folder`. Returns whether it passed an ordinary call, from which the code cache
 * should learn: whatever else a cache holds slows every call.
 */
export function runHook(args: string[], folder: string): boolean {
  // The launcher falls back on whichever Node is on PATH.
  const tooOld = whyNodeIsTooOld(process.versions.node);
  if (tooOld) throw new Error(tooOld);
  const wiring = parseWiring(args);
  const payload = readPayload();
  const event = parseHookEvent(payload, wiring);
  const host = createHost(folder, payload);
  const answer = withDeadline(() => answerEvent(event, wiring, host));
  writeReply(renderReply(answer, event));
  return wiring.moment === "before-tool" && !answer.stop && !answer.context;
}

function parseWiring([first, second, level, ...owners]: string[]): Wiring {
  const agent = AGENT_NAMES.find((name) => name === first);
  const moment = MOMENTS.find((name) => name === second);
  if (!agent || !moment) throw new Error("Usage: thymus-hook AGENT MOMENT [project | managed [OWNER...]]");
  return { agent, moment, level: level === "project" || level === "managed" ? level : "user", owners };
}

function createHost(folder: string, payload: string): Host {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It takes milliseconds to load, and is seldom needed.
  const processes = (): typeof ChildProcess => require("node:child_process") as typeof ChildProcess;
  const refresh = (mode: string, { state, root, gitDir }: Clone): string[] => [
    path.join(folder, "refresh.cjs"),
    ...[mode, state, root, gitDir],
  ];
  const detach = (args: string[]): void =>
    processes()
      .spawn(process.execPath, args, { cwd: folder, detached: true, stdio: "ignore" })
      .on("error", () => undefined)
      .unref();
  return {
    // Where it is installed, and not what the agent's environment says.
    state: realPathOf(path.join(folder, "../..")),
    env: process.env,
    get cwd() {
      return process.cwd();
    },
    payload,
    now: Date.now(),
    probing: process.env[PROBE_VARIABLE] !== undefined,
    engines: ENGINES,
    refreshInBackground: (clone) => detach(refresh("background", clone)),
    enrolInBackground: (clone, owners) => detach([...refresh("enrol", clone), ...owners]),
    rebuild(clone) {
      const options = { cwd: folder, timeout: REBUILD_MS, encoding: "utf8" } as const;
      const { status, stderr } = processes().spawnSync(process.execPath, refresh("rebuild", clone), options);
      if (status !== 0) throw new Error(`The policy could not be compiled again. ${stderr ?? ""}`);
    },
  };
}
