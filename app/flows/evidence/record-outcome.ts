/** How tasks ended. The hook cannot know, so a person, a script or a trace says. */
import type { Diagnostic } from "../../core/base/diagnostics.ts";
import { digestOf } from "../../core/base/digest.ts";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Trace } from "../../core/traces/trace.ts";
import type { Clone } from "../../machine/clone.ts";
import { appendLine, KEEP_DAYS, type OutcomeLine, type PassedLine, readLog } from "../../machine/log.ts";
import { loadTraces } from "../../machine/trace-files.ts";
import { gatherPaths } from "../replay/replay.ts";

export type Figures = Omit<OutcomeLine, "kind" | "time" | "session" | "agent" | "agent_version" | "model">;

export interface ImportedOutcomes {
  recorded: OutcomeLine[];
  /** Traces that say nothing of how they ended. */
  silent: number;
  diagnostics: Diagnostic[];
}

/** Logs how a session's task ended. With no `session`, it takes the one that made this clone's latest call. */
export function recordTaskOutcome(
  clone: Clone,
  session: string | undefined,
  figures: Figures,
  now: Instant,
): OutcomeLine {
  const last = readLog(clone, session === undefined ? "" : JSON.stringify(session))
    .filter((line): line is PassedLine => line.kind === "call" || line.kind === "finish")
    .findLast((line) => line.session !== "" && (session === undefined || line.session === session));
  if (!last) {
    throw new ThymusError(
      `This clone's log has no call by ${session === undefined ? "any session" : `the session "${session}"`}.`,
      `The log keeps ${KEEP_DAYS} days. For a session that the hook never saw, give its trace with --from.`,
    );
  }
  const line: OutcomeLine = {
    kind: "outcome",
    time: now,
    session: last.session,
    agent: last.agent,
    model: last.model,
    ...figures,
  };
  appendLine(clone, line);
  return line;
}

/** Logs the outcomes in traces. `given` outranks what a trace says, and a trace imported twice is still one task. */
export function importOutcomes(
  clone: Clone,
  paths: readonly string[],
  given: Figures,
  { env, now }: { env: NodeJS.ProcessEnv; now: Instant },
): ImportedOutcomes {
  const { files, errors } = gatherPaths(paths);
  const imported: ImportedOutcomes = { recorded: [], silent: 0, diagnostics: errors };
  for (const file of files) {
    const { traces, diagnostics } = loadTraces(file, env);
    imported.diagnostics.push(...diagnostics);
    for (const trace of traces) {
      const figures = { ...figuresInTrace(trace), ...given };
      if (Object.values(figures).every((value) => value === undefined)) {
        imported.silent += 1;
        continue;
      }
      const { name: agent, version, model } = trace.agent;
      const session = trace.sessionId ?? digestOf([trace.calls, trace.messages, trace.outcome]);
      const line: OutcomeLine = {
        kind: "outcome",
        time: now,
        session,
        agent,
        agent_version: version,
        model,
        ...figures,
      };
      appendLine(clone, line);
      imported.recorded.push(line);
    }
  }
  return imported;
}

function figuresInTrace({ outcome = {} }: Trace): Figures {
  const { success, failureMode, tokens, costUsd } = outcome;
  return {
    success,
    failure_mode: failureMode,
    tokens: isAmount(tokens) ? Math.round(tokens) : undefined,
    cost_usd: isAmount(costUsd) ? costUsd : undefined,
  };
}

/** Tells whether a figure is in range. One absurd figure would make its whole month's file invalid. */
export function isAmount(value: number | undefined): value is number {
  return value !== undefined && value >= 0 && value <= 1e10;
}
