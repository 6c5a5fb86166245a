/** What a session is told besides verdicts: the policies' context for the model, and notices for the person. */
import { dialectOf } from "../../agents/dialects.ts";
import type { Answer } from "../../agents/hook-event.ts";
import { unlessRefused } from "../../core/base/errors.ts";
import { dayOf } from "../../core/base/time.ts";
import { applying } from "../../core/policy/rollout.ts";
import { contextFor } from "../../core/policy/wording.ts";
import { type Gap, isFault, loadAge, loadGaps } from "../../machine/in-force.ts";
import { fileKey } from "../../machine/state.ts";
import { loadTold, saveTold } from "../../machine/withdrawals.ts";
import { changeSession, lineBase, type HookRun } from "./hook-run.ts";

const REMIND_EVERY_MS = 30 * 60_000;
const MOST_NOTICES = 5;

const textKey = (text: string | undefined): string => (text ? fileKey(text) : "");

/** Works out the session's cohorts and context, when something that they depend on has changed. */
export function updateStanding(run: HookRun): void {
  const { event, host, copy, set, audience, session } = run;
  const running = copy.tries.filter(({ expires }) => expires > host.now).length;
  const paused = copy.pauses.filter(({ until }) => until > host.now).length;
  const basis = [copy.id, dayOf(host.now), running, paused, audience.model].join(" ");
  if (session.standing?.basis === basis && event.moment !== "session-start") return;
  const applied = applying(set.all(), audience);
  const cohorts = applied
    .filter(({ control, mode }) => control.rollout.stage === "canary" && mode === "enforced")
    .map(({ control }) => control.key);
  const standing = { basis, cohorts, context: textKey(contextFor(set, audience)) };
  changeSession(run, { standing, model: audience.model });
  // A policy on trial earns no evidence while one of its rules is paused, or it would be promoted on that quiet.
  const counted = applied.filter(
    ({ control: { rollout, rules } }) =>
      rollout.stage === "enforced" || rules.every(({ pausedUntil = 0 }) => pausedUntil <= host.now),
  );
  const judging = new Set(counted.map(({ control }) => control.key));
  const idle = set.all().flatMap(({ key }) => (judging.has(key) ? [] : [key]));
  run.lines.push({
    kind: "session",
    ...lineBase(run),
    idle: idle.length > 0 ? idle : undefined,
    attended: /^(1|true)$/i.test(host.env.CI ?? "") ? false : dialectOf(event).isAttended?.(host.env),
    transcript: event.transcript,
  });
}

/** Adds whatever is due, and holds back what the agent could not hear at this moment. */
export function brief(run: HookRun, answer: Answer): Answer {
  const { moment } = run.event;
  if (moment === "compact") changeSession(run, { told: undefined });
  if (answer.stop || !dialectOf(run.event).hearsAt.includes(moment)) {
    const { context, ...rest } = answer;
    if (context) changeSession(run, ({ pending }) => ({ pending: paragraphs(pending, context) }));
    return { ...rest, stop: withAge(run, rest.stop) };
  }
  const { pending } = run.session;
  if (pending) changeSession(run, { pending: undefined });
  return {
    context: paragraphs(dueContext(run), pending, answer.context),
    notice: paragraphs(dueNotices(run), answer.notice),
  };
}

/** Tells whether `brief` may have something to say at the end of a call. */
export function hasNewsAfterTool(run: HookRun): boolean {
  const { event, session } = run;
  if (!dialectOf(event).hearsAt.includes("after-tool")) return false;
  return (
    session.pending !== undefined || whyContextIsDue(run) !== undefined || gapsOf(run).unheard.length > 0
  );
}

export function paragraphs(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join("\n\n") || undefined;
}

function whyContextIsDue({ event, host, session }: HookRun): "new" | "replaced" | "faded" | undefined {
  const key = session.standing?.context ?? "";
  const told = event.moment === "session-start" ? undefined : session.told;
  if (key !== (told?.context ?? "")) return told?.context ? "replaced" : "new";
  const faded = told && dialectOf(event).compactsSilently && host.now - told.time > REMIND_EVERY_MS;
  return faded && key ? "faded" : undefined;
}

function dueContext(run: HookRun): string | undefined {
  const { host, set, audience, session } = run;
  const why = whyContextIsDue(run);
  if (!why) return undefined;
  changeSession(run, { told: { context: session.standing?.context ?? "", time: host.now } });
  const context = contextFor(set, audience);
  if (why !== "replaced") return context;
  return context
    ? `The project's rules have changed. These replace those that thymus gave earlier.\n\n${context}`
    : "The rules that thymus gave earlier in this session no longer apply.";
}

function gapsOf({ event, host, clone, copy, session }: HookRun): {
  gaps: Gap[];
  heard: string[];
  unheard: Gap[];
} {
  const gaps = loadGaps(clone, copy, host.now);
  const heard = event.moment === "session-start" ? [] : (session.heard ?? []);
  return { gaps, heard, unheard: gaps.filter(({ id }) => !heard.includes(fileKey(id))) };
}

/** A fault is told once in each session. That a policy has ended, or was paused or withdrawn, is told once in the clone. */
function dueNotices(run: HookRun): string | undefined {
  const { host, clone } = run;
  const { gaps, heard, unheard } = gapsOf(run);
  if (unheard.length === 0 || host.probing) return undefined;
  changeSession(run, { heard: [...heard, ...unheard.map(({ id }) => fileKey(id))] });
  const told = loadTold(clone);
  const due = unheard.filter(({ id }) => !told.includes(id));
  if (due.length === 0) return undefined;
  const decided = gaps.filter((gap) => !isFault(gap)).map(({ id }) => id);
  // If that cannot be written, the next session tells it again.
  if (!due.every(isFault)) unlessRefused(() => saveTold(clone, decided));
  const more = due.length > MOST_NOTICES ? [`There are ${due.length - MOST_NOTICES} more.`] : [];
  const lines = [...due.slice(0, MOST_NOTICES).map(({ text }) => text), ...more];
  return `thymus: ${lines.join("\n")} "thymus doctor" tells more.`;
}

/** The rule behind a stop may have been rolled back since an old copy was fetched. */
function withAge({ clone, copy, host }: HookRun, stop: Answer["stop"]): Answer["stop"] {
  const old = stop && loadAge(clone, copy, host.now);
  if (!old) return stop;
  const advice = old.failure ?? 'The user can run "thymus sync" to fetch it now.';
  return { ...stop, reason: `${stop.reason}\n${old.text} ${advice}` };
}
