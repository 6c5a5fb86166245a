/** One run of the hook in an enrolled clone: the policies, the session, and the records that it leaves. */
import { dialectOf } from "../../agents/dialects.ts";
import type { HookEvent } from "../../agents/hook-event.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { VERSION } from "../../core/base/version.ts";
import type { CompiledPolicy } from "../../core/policy/compiled.ts";
import { startHistory, UNKNOWN_HISTORY } from "../../core/policy/history.ts";
import { unpackPolicySet, type Engines, type PolicySet } from "../../core/policy/policy-set.ts";
import type { Audience } from "../../core/policy/rollout.ts";
import { type Budget, newBudget } from "../../machine/budget.ts";
import { mainCheckoutOf, realPathOf } from "../../machine/checkout.ts";
import type { Clone } from "../../machine/clone.ts";
import { loadCompiledCopy, type CompiledCopy } from "../../machine/compiled-copy.ts";
import { type GuardedGit, guardedGit } from "../../machine/guarded-git.ts";
import { appendLine, type LogLine, type PassedLine } from "../../machine/log.ts";
import { readTail } from "../../machine/place.ts";
import { STATE_FORMAT } from "../../machine/private-files.ts";
import { updateSession, type Session } from "../../machine/session.ts";
import { homeOf } from "../../machine/state.ts";

/** The process, as judging sees it. */
export interface Host {
  state: string;
  env: NodeJS.ProcessEnv;
  /** For a payload that names no folder. */
  cwd: string;
  /** The event as the agent sent it. */
  payload?: string;
  now: Instant;
  engines: Engines;
  /** Judge, but record nothing. */
  probing: boolean;
  /** Starts a fetch that nobody waits for. */
  refreshInBackground(clone: Clone): void;
  /** Starts to enrol a clone, if it is one of these owners'. */
  enrolInBackground(clone: Clone, owners: string[]): void;
  /** Compiles the mirror again, without the network. */
  rebuild(clone: Clone): void;
}

export interface HookRun {
  event: HookEvent;
  host: Host;
  clone: Clone;
  copy: CompiledCopy;
  set: PolicySet;
  audience: Audience;
  /** What the session is stored under. One that began above several clones is stored once for each. */
  sessionKey: string | undefined;
  /** With this run's changes. */
  session: Session;
  /** Applied again to the stored session, which a parallel hook may have changed meanwhile. */
  changes: ((session: Session) => Session)[];
  lines: LogLine[];
  /** What facts and saves have left of their time. */
  budget: Budget;
  git: GuardedGit;
}

export function openHookRun(
  event: HookEvent,
  host: Host,
  clone: Clone,
  stored: Session | undefined,
  sessionKey: string | undefined,
): HookRun {
  const copy = loadCompiledCopy(clone);
  if (!copy) throw new Error("The compiled policy is missing or damaged.");
  const set = policySetIn(copy, host.engines, host.now);
  const { root, gitDir } = clone;
  // A missed start alone proves no past, and taking it for one would switch off every `requires` in silence.
  const history = (): Session["history"] => (event.resumed ? UNKNOWN_HISTORY : startHistory(set));
  const session = stored ?? {
    format: STATE_FORMAT,
    root,
    gitDir,
    began: realPathOf(startFolderOf(event, host)),
    history: history(),
  };
  const audience: Audience = {
    now: host.now,
    session: event.sessionId,
    workspace: root,
    mainWorkspace: mainCheckoutOf(clone),
    project: copy.project,
    users: copy.users,
    centralUsers: copy.centralUsers,
    agent: event.agent,
    model: event.model ?? session.model,
    runtimeVersion: VERSION,
  };
  const budget = newBudget();
  const git = guardedGit(clone, budget, host.env);
  return {
    event,
    host,
    clone,
    copy,
    set,
    audience,
    sessionKey,
    session,
    changes: [],
    lines: [],
    budget,
    git,
  };
}

/** Finds the folder in which a session began. Claude Code's cwd follows the shell, but it also says where that was. */
export function startFolderOf({ agent, cwd }: HookEvent, host: Host): string {
  return (agent === "claude-code" && host.env.CLAUDE_PROJECT_DIR) || (cwd ?? host.cwd);
}

/** Returns the event with what its transcript adds. */
export function completed(event: HookEvent): HookEvent {
  return dialectOf(event).complete?.(event, () => readTail(event.transcript)) ?? event;
}

/** Finds the session's transcript, where the agent keeps one. */
export function transcriptOf({ event, host }: HookRun): string | undefined {
  const { transcript, sessionId } = event;
  return transcript ?? (sessionId && dialectOf(event).transcriptOf?.(sessionId, homeOf(host.env), host.env));
}

/** Unpacks the policies of a compiled copy, without the tries that have ended. */
export function policySetIn(copy: CompiledCopy, engines: Engines, now: Instant): PolicySet {
  const { packed, vocabulary, central, tries } = copy;
  const set = unpackPolicySet(packed, { engines, vocabulary, centralVocabulary: central?.vocabulary });
  const ended = tries.filter(({ expires }) => expires <= now).map(({ key }) => key);
  if (ended.length === 0) return set;
  const running = ({ key }: CompiledPolicy): boolean => !ended.includes(key);
  return {
    ...set,
    lookUp: (triggers) => set.lookUp(triggers).filter(running),
    all: () => set.all().filter(running),
  };
}

export function changeSession(
  run: HookRun,
  change: Partial<Session> | ((session: Session) => Partial<Session>),
): void {
  const apply = (session: Session): Session => ({
    ...session,
    ...(typeof change === "function" ? change(session) : change),
  });
  run.session = apply(run.session);
  run.changes.push(apply);
}

/** Returns the fields that every log line about a session has. */
export function lineBase({
  event,
  host,
  copy,
  audience,
  session,
}: HookRun): Omit<PassedLine, "kind" | "decision"> {
  const cohorts = session.standing?.cohorts ?? [];
  return {
    time: host.now,
    session: event.sessionId ?? "",
    agent: event.editor ?? event.agent,
    model: audience.model,
    set: copy.id,
    cohorts: cohorts.length > 0 ? cohorts : undefined,
  };
}

/** Writes the run's log lines and session. Returns why that failed, if it did; a failure never changes a verdict. */
export function saveHookRun({
  sessionKey,
  host,
  clone,
  session,
  changes,
  lines,
}: HookRun): string | undefined {
  const writes = lines.map((line) => () => appendLine(clone, line));
  if (sessionKey !== undefined && changes.length > 0) {
    writes.push(() =>
      updateSession(host.state, sessionKey, (stored) =>
        stored?.gitDir === session.gitDir ? changes.reduce((each, change) => change(each), stored) : session,
      ),
    );
  }
  let fault: string | undefined;
  for (const write of writes) {
    try {
      write();
    } catch (thrown) {
      fault = messageOf(thrown);
    }
  }
  return fault;
}
