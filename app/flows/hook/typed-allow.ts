/** The message `thymus allow`, by which a person approves an ask where no prompt can be trusted. */
import { dialectOf } from "../../agents/dialects.ts";
import type { Answer } from "../../agents/hook-event.ts";
import { describeReach } from "../../core/policy/wording.ts";
import type { OpenAsk } from "../../machine/asks.ts";
import { pause } from "../../machine/lock.ts";
import { describeNaming, queueNamedOverride } from "../../machine/named-overrides.ts";
import { saveOverride } from "../../machine/overrides.ts";
import { allowanceKey, asksOf, changeAsks, logAnswer, recentTranscript, settle } from "./asking.ts";
import type { HookRun } from "./hook-run.ts";

const ALLOW = /^\s*thymus allow(?: (\d{1,4}))?(?: because (\S[^\n]*))?\s*$/;
const GOOD_FOR_MS = 10 * 60_000;
/** How often, and how far apart, a transcript that lags is read again. */
const LAGGING = { rereads: 40, apartMs: 50 };

/** Reads `thymus allow`. It takes a reason only where that is recorded: elsewhere the phrase stays exact. */
function allowIn({ copy }: HookRun, prompt: string): RegExpExecArray | undefined {
  const typed = ALLOW.exec(prompt);
  return typed && (typed[2] === undefined || copy.namedAs !== undefined) ? typed : undefined;
}

/** Notes what a finish shows: the asks that were refused, and the prompts to come that will be no person's. */
export function noteFinish(run: HookRun, refused: boolean): void {
  const asks = asksOf(run);
  settle(run, asks.open);
  const fedBack = refused && dialectOf(run.event).feedsBack !== undefined;
  const scheduled = run.event.scheduled?.some((prompt) => ALLOW.test(prompt)) ?? false;
  if (fedBack !== (asks.fedBack ?? false) || scheduled !== (asks.scheduled ?? false))
    changeAsks(run, () => ({ fedBack, scheduled }));
}

/** Hears a prompt. A person's `thymus allow` approves an ask, and any other message of theirs moves on from it. */
export function hearPrompt(run: HookRun): Answer {
  const { prompt = "", relayed, sessionId } = run.event;
  const { open, fedBack, scheduled } = asksOf(run);
  const typed = allowIn(run, prompt);
  if (fedBack) changeAsks(run, () => ({ fedBack: false }));
  if (fedBack || relayed || run.host.probing) return {};
  if (sessionId !== undefined && !dialectOf(run.event).isAttended)
    run.lines.push({ kind: "message", time: run.host.now, session: sessionId });
  if (!typed && open.length === 0) return {};
  const fromHook = isFromHook(run, prompt, typed ? LAGGING.rereads : 0);
  if (fromHook) return {};
  if (!typed) return moveOn(run);
  if (fromHook === undefined)
    return allowNothing(
      'The agent\'s transcript does not show who sent this message. Send it again, or run "thymus override" in a terminal.',
    );
  if (scheduled)
    return allowNothing("The agent has scheduled this very message, so it cannot be told from yours.");

  const waiting = open.filter(({ number }) => number !== undefined);
  const chosen = waiting.filter(({ number, fresh }) =>
    typed[1] === undefined ? fresh : number === Number(typed[1]),
  );
  changeAsks(run, (asks) => ({ open: asks.open.map((each) => ({ ...each, fresh: false })) }));
  const [only] = chosen;
  if (only && chosen.length === 1) return allow(run, only, typed[2]);
  if (waiting.length === 0)
    return allowNothing(
      'No call of the last turn is waiting for approval. A denial takes "thymus override" in a terminal.',
    );
  const list = waiting
    .toSorted((a, b) => (a.number ?? 0) - (b.number ?? 0))
    .map(({ number, summary }) => `${number}. ${summary}`);
  return allowNothing(
    ['Reply "thymus allow N" with the number of the call that you mean:', ...list].join("\n"),
  );
}

/** Tells whether a prompt is a finish hook's reason, or undefined if the transcript never gets far enough to show it. */
function isFromHook(run: HookRun, prompt: string, rereads: number): boolean | undefined {
  const dialect = dialectOf(run.event);
  const answer = dialect.feedsBack ? dialect.feedsBack(prompt, recentTranscript(run)) : false;
  if (answer !== undefined || rereads === 0) return answer;
  pause(LAGGING.apartMs);
  return isFromHook(run, prompt, rereads - 1);
}

function allow(run: HookRun, ask: OpenAsk, reason: string | undefined): Answer {
  const { event, questions, summary, named } = ask;
  const person = run.copy.namedAs;
  if (person !== undefined) {
    if (!named)
      return allowNothing(
        `This is new since the question: ${describeNaming('"thymus allow"', person)} Tell the agent to make the call again, and approve it then.`,
      );
    queueNamedOverride(run.clone, { event, time: run.host.now, person, how: "allow", reason, rules: named });
    run.host.refreshInBackground(run.clone);
  }
  saveOverride(run.clone, allowanceKey(event), { event, expires: run.host.now + GOOD_FOR_MS });
  logAnswer(run, ask, "approved", true);
  changeAsks(run, ({ open, allowed }) => ({
    open: open.filter((each) => each.event !== event),
    allowed: [...allowed, { event, questions }].slice(-10),
  }));
  return {
    notice: [`thymus: allowed once, for ten minutes: ${summary}.`, describeReach(questions)]
      .filter(Boolean)
      .join(" "),
    context: `thymus: the user has approved ${summary}. Make that call again now.`,
  };
}

function allowNothing(why: string): Answer {
  return {
    notice: `thymus: nothing was allowed. ${why}`,
    context: `thymus: this message approved nothing, so do not try a stopped call again. The user has been told: ${why}`,
  };
}

/** A message can be sent while a prompt is still showing, so a prompted ask stays for one more turn, to learn of a yes. */
function moveOn(run: HookRun): Answer {
  settle(run, asksOf(run).open, "unanswered");
  changeAsks(run, ({ open }) => ({
    open: open.flatMap(({ number, fresh, ...rest }) => (number !== undefined && rest.prompt ? [rest] : [])),
    numbered: 0,
  }));
  return {};
}
