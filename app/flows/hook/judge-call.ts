/** The hook's three uses of the decision function: before a call, after it, and at a finish. */
import { dialectOf } from "../../agents/dialects.ts";
import type { Answer } from "../../agents/hook-event.ts";
import { canonicalJson } from "../../core/base/json.ts";
import type { Call, Place } from "../../core/effects/call.ts";
import { actionOf } from "../../core/effects/tools.ts";
import { decide } from "../../core/policy/decide.ts";
import { decideGathering } from "../../core/policy/gather.ts";
import { recordCall, recordFinish, recordStart } from "../../core/policy/history.ts";
import { isStop, type Verdict, verdictOf } from "../../core/policy/verdict.ts";
import { describeVerdict } from "../../core/policy/wording.ts";
import { newEventId, type FlaggedLine } from "../../machine/log.ts";
import { redactCall, redactFacts, redactPlace } from "../../core/redaction/log-redaction.ts";
import { takeOverride } from "../../machine/overrides.ts";
import { placeIn, probeCall } from "../../machine/place.ts";
import { fileKey } from "../../machine/state.ts";
import { activate, endTurn, judgeBySkills } from "./active-skills.ts";
import { withAddedFolders } from "./added-folders.ts";
import { applyApprovals, ask, forgetPrompts, isLocked, namingNotice } from "./asking.ts";
import { paragraphs } from "./brief-session.ts";
import { gathererFor } from "./gatherer.ts";
import { expectPrompt, WorkGuard } from "./guard-work.ts";
import { changeSession, completed, lineBase, type HookRun } from "./hook-run.ts";
import { trialNotice } from "./trial-notice.ts";
import { noteFinish } from "./typed-allow.ts";

/** The event with what the transcript adds, and where it happens. */
function situate({ event: given, host, clone, session }: HookRun): { event: HookRun["event"]; place: Place } {
  const event = completed(given);
  const place = placeIn(clone, event.cwd ?? host.cwd, host.env, !dialectOf(event).keepsShell);
  const { began = clone.root } = session;
  return { event, place: began === place.cwd ? place : { ...place, began } };
}

export function judgeCall(run: HookRun, call: Call): Answer {
  const { event, set, audience, session } = run;
  const probed = { ...probeCall(call, situate(run).place, set), history: session.history, audience };
  const { effects } = probed;
  const place = withAddedFolders(run, call, probed);
  const circumstances = { ...probed, place };
  const work = new WorkGuard(run, effects, place);
  const { matches, facts } = decideGathering(set, call, circumstances, gathererFor(run, work));
  const skills = judgeBySkills(run, call, place, effects);
  const verdict = verdictOf([...matches, ...skills.matches], effects, { facts });
  if (event.parentCallId !== undefined) {
    // The call that this is a part of has been counted and has had its warnings and saves, or its override.
    const isApproved = verdict.decision === "ask" && session.asks?.passed === event.parentCallId;
    if (!isStop(verdict.decision) || isApproved || session.overridden === event.parentCallId) {
      work.dropSaves();
      return {};
    }
  }
  const answer = answerVerdict(run, verdict, place, call);
  if (answer.stop?.decision === "deny") {
    work.dropSaves();
    return answer;
  }
  activate(run, skills.loaded);
  const begun = { ...call, id: event.callId };
  if (
    event.parentCallId === undefined &&
    recordStart(set, session.history, begun, place, effects) !== session.history
  )
    changeSession(run, ({ history }) => ({ history: recordStart(set, history, begun, place, effects) }));
  return { ...answer, notice: paragraphs(answer.notice, work.keepSaves()) };
}

export function recordOutcome(run: HookRun, call: Call): void {
  const { set, session } = run;
  if (set.watches.length === 0) return;
  const situation = situate(run);
  const { place, effects } = probeCall(call, situation.place, set);
  const ended = { ...call, id: situation.event.callId, ...situation.event.outcome };
  if (recordCall(set, session.history, ended, place, effects) === session.history) return;
  changeSession(run, ({ history }) => ({ history: recordCall(set, history, ended, place, effects) }));
}

export function judgeFinish(run: HookRun): Answer {
  const { set, audience, session } = run;
  const { place } = situate(run);
  const verdict = decide(set, "finish", { place, history: session.history, audience });
  if (recordFinish(session.history, verdict) !== session.history) {
    changeSession(run, ({ history }) => ({ history: recordFinish(history, verdict) }));
  }
  // There is nobody to ask at a finish, and a warning comes too late for the model.
  const { stop, context, notice } = answerVerdict(run, verdict, place, undefined);
  noteFinish(run, stop !== undefined);
  if (!stop) {
    endTurn(run);
    expectPrompt(run);
  }
  return { stop, notice: context ?? notice };
}

function answerVerdict(run: HookRun, verdict: Verdict, place: Place, call: Call | undefined): Answer {
  const { event, host, clone } = run;
  const { decision } = verdict;
  const base = {
    kind: call ? ("call" as const) : ("finish" as const),
    ...lineBase(run),
    call_id: event.callId,
    tool: call?.tool.slice(0, 200),
  };
  if (verdict.matches.length === 0) {
    run.lines.push({ ...base, decision: "pass" });
    return {};
  }
  const redacted = call && redactCall(call);
  const fingerprint = actFingerprint(run, verdict, place, call);
  const { left, approved } = call ? applyApprovals(run, verdict, place) : { left: verdict };
  const locked = isLocked(left);
  const line: FlaggedLine = {
    ...base,
    id: newEventId(),
    decision,
    permission_mode: event.permissionMode,
    matches: verdict.matches.map(({ key, hash, rule, decision, mode, locked }) => ({
      control: key,
      hash,
      rule,
      decision,
      enforced: mode === "enforced",
      locked,
    })),
    call: redacted,
    place: redactPlace(place, redacted),
    facts: redactFacts(verdict.facts),
    transcript: event.transcript,
    fingerprint,
    overridden:
      isStop(left.decision) && !locked && !host.probing
        ? takeOverride(clone, fingerprint, host.now)
        : undefined,
    approved,
    capped: verdict.matches.some(({ capped }) => capped) || undefined,
  };
  run.lines.push(line);
  if (line.overridden) changeSession(run, { overridden: event.callId });
  if (line.overridden && call) forgetPrompts(run, call);
  if (left.decision === "pass" || line.overridden) return {};
  if (left.decision === "warn") return { context: describeVerdict(left) };
  const recourse = locked
    ? `This rule admits no override. If it is wrong, the user can run "thymus capture ${line.id}".`
    : `If this stop is wrong, the user can run "thymus override ${line.id}" in a terminal.`;
  const stop: Answer["stop"] =
    call && left.decision === "ask"
      ? ask(run, line.id, left, call, place)
      : { decision: "deny", reason: `${describeVerdict(left)}\n${recourse}` };
  line.sent = stop.decision;
  // A prompt has said it already.
  const naming = call && left.decision === "ask" && stop.decision === "deny" ? namingNotice(run) : undefined;
  return { stop, notice: paragraphs(trialNotice(run, left, line.id), naming && `thymus: ${naming}`) };
}

/** The same act, in the same folder, stopped by the same rules. A command's description may differ when it is retried. */
function actFingerprint(
  { event, set }: HookRun,
  verdict: Verdict,
  place: Place,
  call: Call | undefined,
): string {
  const rules = verdict.matches
    .filter(({ mode }) => mode === "enforced")
    .map(({ key, rule }) => `${key}/${rule}`);
  const action = call && actionOf(call, set.vocabulary);
  const act = action?.name === "shell" ? action : (call ?? event.sessionId);
  return fileKey(canonicalJson([act, place.cwd, rules]));
}
