/** Putting a rule's question to a person, learning their answer, and not asking it again. */
import { dialectOf } from "../../agents/dialects.ts";
import type { Answer } from "../../agents/hook-event.ts";
import { canonicalJson } from "../../core/base/json.ts";
import type { Call, Place } from "../../core/effects/call.ts";
import { answers, type Question, questionOf, recall } from "../../core/policy/approval.ts";
import { type Match, type Verdict, verdictOf } from "../../core/policy/verdict.ts";
import { describeAsked, describeReach, describeVerdict } from "../../core/policy/wording.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import { type OpenAsk, type Asks, NO_ASKS } from "../../machine/asks.ts";
import { checkoutsAround } from "../../machine/checkout.ts";
import type { AnswerLine } from "../../machine/log.ts";
import { describeNaming, rulesToName } from "../../machine/named-overrides.ts";
import { takeOverride } from "../../machine/overrides.ts";
import { readTail } from "../../machine/place.ts";
import { fileKey } from "../../machine/state.ts";
import { changeSession, type HookRun, transcriptOf } from "./hook-run.ts";

const MOST_OPEN = 20;
const MOST_REMEMBERED = 200;
/** A client may record its whole request between a question and the next prompt. */
const TRANSCRIPT_BYTES = 4 * 1024 * 1024;

export const asksOf = ({ session }: HookRun): Asks => session.asks ?? NO_ASKS;

export function changeAsks(run: HookRun, change: (asks: Asks) => Partial<Asks>): void {
  changeSession(run, ({ asks = NO_ASKS }) => ({ asks: { ...asks, ...change(asks) } }));
}

export const recentTranscript = (run: HookRun): string => readTail(transcriptOf(run), TRANSCRIPT_BYTES);

/** Names the file that holds a typed approval. Taking it is what makes the approval good for one call only. */
export const allowanceKey = (event: string): string => fileKey(`allow ${event}`);

const isQuestion = ({ mode, decision }: Match): boolean => mode === "enforced" && decision === "ask";
const callKey = ({ tool, input }: Call): string => fileKey(canonicalJson([tool, input]));

function questionsOf(matches: readonly Match[], place: Place): Question[] {
  return matches
    .filter(isQuestion)
    .map((match) => questionOf(match, place, (path) => checkoutsAround(path)[0]?.root));
}

/** Takes from a verdict what the person has already approved. `approved` is the ask that leaves no question open. */
export function applyApprovals(
  run: HookRun,
  verdict: Verdict,
  place: Place,
): { left: Verdict; approved?: string } {
  if (verdict.decision !== "ask" || !run.session.asks || run.host.probing) return { left: verdict };
  const { remembered } = asksOf(run);
  const others = verdict.matches.filter((match) => !isQuestion(match));
  const recalled = verdict.matches.filter(isQuestion).map((match) => recall(match, remembered, place));
  const open = recalled.flatMap((each) => ("left" in each ? [each.left] : []));
  const approved =
    open.length > 0
      ? takeAllowance(run, questionsOf(open, place))
      : recalled.find((each) => "event" in each)?.event;
  if (approved === undefined) return { left: verdictOf([...open, ...others], verdict.effects, verdict) };
  changeAsks(run, () => ({ passed: run.event.callId }));
  return { left: verdictOf(others, verdict.effects, verdict), approved };
}

function takeAllowance(run: HookRun, questions: readonly Question[]): string | undefined {
  const covers = (given: Pick<OpenAsk, "questions">): boolean =>
    questions.every((wanted) => given.questions.some((each) => answers(each, wanted)));
  for (const allowance of asksOf(run).allowed.filter(covers)) {
    const { event } = allowance;
    changeAsks(run, ({ allowed }) => ({ allowed: allowed.filter((each) => each.event !== event) }));
    if (takeOverride(run.clone, allowanceKey(event), run.host.now) === undefined) continue;
    remember(run, allowance);
    return event;
  }
  return undefined;
}

function remember(run: HookRun, { event, questions }: Pick<OpenAsk, "event" | "questions">): void {
  const approvals = questions.flatMap(({ rule, reach }) => (reach ? [{ event, rule, reach }] : []));
  changeAsks(run, ({ remembered }) => ({
    remembered: [...remembered, ...approvals].slice(-MOST_REMEMBERED),
  }));
}

/** Tells the person, before they answer an ask, that `thymus allow` would publish their name. */
export function namingNotice({ copy }: HookRun): string | undefined {
  if (copy.namedAs === undefined) return undefined;
  return `${describeNaming('"thymus allow"', copy.namedAs)} To give a reason, send "thymus allow because …".`;
}

/** Asks about a call: at the agent's own prompt where that can be trusted, and else by a denial that can be lifted. */
export function ask(
  run: HookRun,
  event: string,
  verdict: Verdict,
  call: Call,
  place: Place,
): NonNullable<Answer["stop"]> {
  const { callId, permissionMode, sessionId } = run.event;
  const prompts = dialectOf(run.event).prompts?.inMode(permissionMode) ?? false;
  const questions = questionsOf(verdict.matches, place);
  const summary = redactText(describeAsked(verdict));
  const prompt = prompts ? { call: callKey(call), callId } : undefined;
  const named = run.copy.namedAs === undefined ? undefined : rulesToName(verdict.matches.filter(isQuestion));
  const isRepeated = (earlier: OpenAsk): boolean =>
    earlier.questions.every((each) => questions.some((question) => answers(question, each)));
  settle(run, asksOf(run).open.filter(isRepeated), "unanswered");
  changeAsks(run, ({ open, numbered }) => {
    const number = open.find(isRepeated)?.number ?? numbered + 1;
    const kept = open.filter((earlier) => !isRepeated(earlier));
    return {
      open: [...kept, { event, questions, summary, number, fresh: true, prompt, named }].slice(-MOST_OPEN),
      numbered: Math.max(numbered, number),
    };
  });

  const reach = sessionId === undefined ? undefined : describeReach(questions);
  const lines = (...texts: (string | undefined)[]): string =>
    [describeVerdict(verdict), ...texts].filter(Boolean).join("\n");
  if (prompts) {
    return {
      decision: "ask",
      reason: lines(
        reach,
        `Where no prompt appears, the user can reply "thymus allow" (${event}).`,
        namingNotice(run),
      ),
    };
  }
  const ways = [
    ...(sessionId === undefined ? [] : ['replying with exactly "thymus allow"']),
    ...(isLocked(verdict) && sessionId !== undefined
      ? []
      : [`running "thymus override ${event}" in a terminal`]),
  ];
  const next = `A person must approve this, and no prompt can be shown here, so it was not run. Do not work around it. Tell the user what is at stake, and that they can approve it by ${ways.join(", or by ")}.`;
  return { decision: "deny", reason: lines(next, reach) };
}

/** Tells whether a rule that stops the call admits no override. */
export function isLocked({ matches }: Verdict): boolean {
  return matches.some(({ mode, decision, locked }) => locked && mode === "enforced" && decision !== "warn");
}

/** Takes a call that has run as a yes, if the person was prompted about that very call. */
export function noteApproval(run: HookRun, call: Call): void {
  const prompted = asksOf(run).open.filter(({ prompt }) => prompt && prompt.callId === run.event.callId);
  const approved = prompted.findLast(({ prompt }) => prompt?.call === callKey(call));
  if (!approved) return;
  logAnswer(run, approved, "approved");
  remember(run, approved);
  changeAsks(run, ({ open }) => ({ open: open.filter(({ event }) => event !== approved.event) }));
}

/** Keeps a call that goes ahead for another reason from being taken as a yes to an earlier prompt. */
export function forgetPrompts(run: HookRun, call: Call): void {
  const same = asksOf(run).open.filter(({ prompt }) => prompt?.call === callKey(call));
  if (same.length === 0) return;
  settle(run, same, "unanswered");
  changeAsks(run, ({ open }) => ({
    open: open.filter(({ event }) => same.every((each) => each.event !== event)),
  }));
}

/** Logs how asks have ended: as refused where the transcript shows it, and else as `otherwise`, if that is given. */
export function settle(run: HookRun, asks: readonly OpenAsk[], otherwise?: "unanswered"): void {
  let transcript: string | undefined;
  for (const each of asks.filter(({ ended }) => !ended)) {
    const { event, prompt } = each;
    const refused =
      prompt &&
      dialectOf(run.event).prompts?.wasRefused(
        { event, callId: prompt.callId },
        (transcript ??= recentTranscript(run)),
      );
    const outcome = refused ? "refused" : otherwise;
    if (!outcome) continue;
    logAnswer(run, each, outcome);
    const ended = { ended: true, ...(refused && { prompt: undefined }) };
    changeAsks(run, ({ open }) => ({
      open: open.map((one) => (one.event === event ? { ...one, ...ended } : one)),
    }));
  }
}

export function logAnswer(
  run: HookRun,
  { event }: OpenAsk,
  outcome: AnswerLine["outcome"],
  typed?: true,
): void {
  run.lines.push({ kind: "answer", time: run.host.now, event, outcome, typed });
}
