/** From one of an agent's events to the hook's answer. */
import { PROBE_REPLY, type Answer, type HookEvent, type Wiring } from "../../agents/hook-event.ts";
import { messageOf } from "../../core/base/errors.ts";
import { excerpt } from "../../core/base/words.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import { checkoutsAround } from "../../machine/checkout.ts";
import { cloneAt, cloneOfSession, enrolledAround, type Clone } from "../../machine/clone.ts";
import { isRefreshDue, markRefreshTried } from "../../machine/freshness.ts";
import { appendLine } from "../../machine/log.ts";
import { loadSession, type Session, sessionsFolder } from "../../machine/session.ts";
import { lastWaived } from "../../machine/waiver.ts";
import { beginTurn, restoreSkills } from "./active-skills.ts";
import { noteApproval } from "./asking.ts";
import { brief, paragraphs, updateStanding } from "./brief-session.ts";
import { enrolIfTrusted, whyUnguarded } from "./first-session.ts";
import { followTurn } from "./guard-work.ts";
import { clonesBelow, joinAnswers, touchedBy } from "./clones-below.ts";
import {
  changeSession,
  openHookRun,
  saveHookRun,
  startFolderOf,
  type Host,
  type HookRun,
} from "./hook-run.ts";
import { judgeCall, judgeFinish, recordOutcome } from "./judge-call.ts";
import { hintAtRule } from "./refusal-hint.ts";
import { hearPrompt } from "./typed-allow.ts";
import { settleWaiver } from "./waive-after-tool.ts";

const MINUTE_MS = 60_000;
/** The lowest answers. Sessions store these, so the numbers stay as they are. */
const RANKS = { managed: -0.5, user: 0, project: 1 };

/** Answers a hook event. Throws only when it cannot tell if the clone is enrolled; the hook's command then asks Git. */
export function answerEvent(given: HookEvent, wiring: Wiring, host: Host): Answer {
  const event = inFolder(given, host);
  const { sessionId, moment } = event;
  const stored = storedSession(sessionId, host);
  const resumed = stored && cloneOfSession(host.state, stored, event.cwd);
  if (resumed) return answerIn(resumed, { key: sessionId, stored }, event, wiring, host);

  const began = startFolderOf(event, host);
  const own = enrolledAround(host.state, began) ?? probedAround(began, host);
  const news = !own && moment === "session-start" ? enrolIfTrusted(began, wiring, host) : undefined;
  const enrolled = news && enrolledAround(host.state, began);
  if (enrolled)
    return joinAnswers([{ notice: news }, answerIn(enrolled, { key: sessionId }, event, wiring, host)]);

  const below = own ? [] : clonesBelow(host.state, began);
  const clone = own ?? (below.length === 0 ? enrolledElsewhere(event, host) : undefined);
  if (clone) return answerIn(clone, { key: sessionId }, event, wiring, host);

  const isCall = moment === "before-tool" || moment === "after-tool";
  const answers = (isCall ? touchedBy(event, below, host) : below).flatMap((each) => {
    const key = sessionId && `${sessionId} ${each.gitDir}`;
    const visit = storedSession(key, host);
    return isCall || visit ? answerIn(each, { key, stored: visit }, event, wiring, host) : [];
  });
  return joinAnswers([
    ...answers,
    moment === "session-start" ? { notice: news ?? whyUnguarded(event.cwd ?? host.cwd, wiring) } : {},
  ]);
}

/** `install` tries the hook before it enrols the clone. */
function probedAround(folder: string, { probing, state }: Host): Clone | undefined {
  const [checkout] = probing ? checkoutsAround(folder) : [];
  return checkout && cloneAt(state, checkout);
}

function storedSession(key: string | undefined, host: Host): Session | undefined {
  return key === undefined || host.probing ? undefined : loadSession(host.state, key);
}

/** An editor may name only the folders that it has open. */
function inFolder(event: HookEvent, { state }: Host): HookEvent {
  const { cwd, roots } = event;
  if (cwd !== undefined || !roots) return event;
  return { ...event, cwd: roots.find((root) => enrolledAround(state, root)) ?? roots[0] };
}

/** Finds a clone that the session has moved into, or has open beside the folder that it is in. */
function enrolledElsewhere({ cwd, roots = [] }: HookEvent, host: Host): Clone | undefined {
  return [cwd ?? host.cwd, ...roots].map((folder) => enrolledAround(host.state, folder)).find(Boolean);
}

function answerIn(
  clone: Clone,
  { key, stored }: { key: string | undefined; stored?: Session },
  event: HookEvent,
  wiring: Wiring,
  host: Host,
): Answer {
  const rank = (event.agent === wiring.agent ? 0 : 2) + RANKS[wiring.level];
  if (standsDown(stored, key, rank, event, host)) return {};
  refreshIfDue(clone, host);
  const attempt = (): Answer => answerVisit(openHookRun(event, host, clone, stored, key), wiring, rank);
  try {
    return attempt();
  } catch {
    // Nothing has been recorded yet, and the likeliest cause is a damaged copy.
    try {
      host.rebuild(clone);
      return attempt();
    } catch (thrown) {
      return answerFault(event, host, clone, thrown);
    }
  }
}

/**
 * One event can reach the hook through several settings files. The most direct wiring answers, but only one that has
 * been seen to fire counts: being in the settings proves nothing. A session that starts again may have lost it.
 */
function standsDown(
  session: Session | undefined,
  key: string | undefined,
  rank: number,
  { moment }: HookEvent,
  { now, state }: Host,
): boolean {
  const owner = session?.owner;
  if (key === undefined || !owner || owner.rank >= rank) return false;
  if (moment === "session-start") return now - owner.seen < MINUTE_MS / 4;
  return now - Math.max(owner.seen, lastWaived(sessionsFolder(state), key)) < 10 * MINUTE_MS;
}

function refreshIfDue(clone: Clone, host: Host): void {
  try {
    // Its skills and saves must be found where they are now.
    if (clone.moved) host.rebuild(clone);
    if (host.probing || !isRefreshDue(clone, host.now)) return;
    markRefreshTried(clone, host.now);
    host.refreshInBackground(clone);
  } catch {
    // The copy in hand still serves, and `doctor` shows its age.
  }
}

function answerVisit(run: HookRun, wiring: Wiring, rank: number): Answer {
  const { event, host, session } = run;
  if (
    session.owner?.rank !== rank ||
    host.now - session.owner.seen > MINUTE_MS ||
    event.moment === "session-start"
  ) {
    changeSession(run, { owner: { rank, seen: host.now } });
  }
  updateStanding(run);
  followTurn(run);
  const answer = brief(run, judge(run));
  if (host.probing) return deny(PROBE_REPLY);
  const fault = saveHookRun(run);
  if (event.moment === "before-tool") settleWaiver(run, wiring, fault === undefined);
  // Refusals that cannot be counted cannot be capped.
  const uncounted = event.moment === "finish" && event.continued && (fault || event.sessionId === undefined);
  const notice =
    fault &&
    `thymus cannot write to ${host.state} (${fault}). Calls are still judged, but not logged or remembered. Free some space there, or fix its permissions.`;
  return { ...answer, stop: uncounted ? undefined : answer.stop, notice: paragraphs(answer.notice, notice) };
}

function judge(run: HookRun): Answer {
  const { moment, call } = run.event;
  const { halted } = run.copy;
  if (moment === "before-tool") {
    if (halted) return deny(`thymus stops every call until the user acts. ${halted}`);
    return call
      ? judgeCall(run, call)
      : deny(
          'thymus could not read this call: it is too large, or in a form that this release does not know. If it is not large, ask the user to run "thymus doctor".',
        );
  }
  if (moment === "session-start") restoreSkills(run);
  if (moment === "prompt") return joinAnswers([hearPrompt(run), beginTurn(run), hintAtRule(run)]);
  if (moment === "after-tool" && call) {
    noteApproval(run, call);
    recordOutcome(run, call);
  }
  if (moment !== "finish") return {};
  const answer = judgeFinish(run);
  return answer.stop ? answer : joinAnswers([answer, hintAtRule(run)]);
}

/** Only a call is stopped. Refusing a finish over a fault would keep the agent going for ever. */
function answerFault(event: HookEvent, host: Host, clone: Clone, thrown: unknown): Answer {
  const message = redactText(excerpt(messageOf(thrown), 300));
  try {
    const { editor, sessionId: session = "" } = event;
    const agent = editor ?? event.agent;
    if (!host.probing) appendLine(clone, { kind: "fault", time: host.now, session, agent, message });
  } catch {
    // The answer tells of the fault all the same.
  }
  const repair = `run "thymus install" in a terminal in ${clone.root} to repair it, or "thymus uninstall" to turn it off.`;
  if (event.moment === "before-tool") {
    return deny(`thymus could not judge this call, so it is stopped. ${message}\nAsk the user to ${repair}`);
  }
  return { notice: `thymus is not working. ${message} Please ${repair}` };
}

function deny(reason: string): Answer {
  return { stop: { decision: "deny", reason } };
}
