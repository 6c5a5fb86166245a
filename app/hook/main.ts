import type * as ChildProcess from "node:child_process";
import path from "node:path";
import { parseHookEvent, renderReply } from "../agents/dialects.ts";
import { AGENT_NAMES, MOMENTS, PROBE_VARIABLE, type Wiring } from "../agents/hook-event.ts";
import { whyNodeIsTooOld } from "../core/base/version.ts";
import { answerEvent } from "../flows/hook/answer-event.ts";
import type { Host } from "../flows/hook/hook-run.ts";
import type { Clone } from "../machine/clone.ts";
import type { Bundles, Load } from "./bundles.ts";
import { withDeadline } from "./deadline.ts";
import { readPayload, writeReply } from "./stdio.ts";

const REBUILD_MS = 15_000;

/** Runs the hook from the bundles in `folder`. Returns whether it judged a call, when a code cache is worth taking. */
export function runHook(args: string[], folder: string, load: Load): boolean {
  // The launcher falls back on whichever Node is on PATH.
  const tooOld = whyNodeIsTooOld(process.versions.node);
  if (tooOld) throw new Error(tooOld);
  const wiring = parseWiring(args);
  const payload = readPayload();
  const event = parseHookEvent(payload, wiring);
  const host = createHost(folder, load, payload);
  writeReply(
    renderReply(
      withDeadline(() => answerEvent(event, wiring, host)),
      event,
    ),
  );
  return wiring.moment === "before-tool";
}

function parseWiring([first, second, level]: string[]): Wiring {
  const agent = AGENT_NAMES.find((name) => name === first);
  const moment = MOMENTS.find((name) => name === second);
  if (!agent || !moment) throw new Error("Usage: thymus-hook AGENT MOMENT [project]");
  return { agent, moment, level: level === "project" ? level : "user" };
}

function createHost(folder: string, load: Load, payload: string): Host {
  const loaded: Partial<Bundles> = {};
  const engine: Load = (name) => (loaded[name] ??= load(name));
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- It takes milliseconds to load, and is seldom needed.
  const processes = (): typeof ChildProcess => require("node:child_process") as typeof ChildProcess;
  const refresh = (mode: string, { state, root, gitDir }: Clone): string[] => [
    path.join(folder, "refresh.cjs"),
    ...[mode, state, root, gitDir],
  ];
  return {
    // Where it is installed, and not what the agent's environment says.
    state: path.resolve(folder, "../.."),
    env: process.env,
    get cwd() {
      return process.cwd();
    },
    payload,
    now: Date.now(),
    probing: process.env[PROBE_VARIABLE] !== undefined,
    engines: {
      search: (pattern, text) => engine("regex").search(pattern, text),
      count: (pattern, text) => engine("regex").count(pattern, text),
      validate: (schema, value) => engine("schema").validate(schema, value),
      parseYaml: (text) => engine("yaml").parseYaml(text),
      parseJsonc: (text) => engine("schema").parseJsonc(text),
      readSql: (sql, dialect) => engine("sql").readSql(sql, dialect),
    },
    refreshInBackground(clone) {
      processes()
        .spawn(process.execPath, refresh("background", clone), {
          cwd: folder,
          detached: true,
          stdio: "ignore",
        })
        .on("error", () => undefined)
        .unref();
    },
    rebuild(clone) {
      const options = { cwd: folder, timeout: REBUILD_MS, encoding: "utf8" } as const;
      const { status, stderr } = processes().spawnSync(process.execPath, refresh("rebuild", clone), options);
      if (status !== 0) throw new Error(`The policy could not be compiled again. ${stderr ?? ""}`);
    },
  };
}
