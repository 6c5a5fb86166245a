/**
 * Tells a person who keeps refusing the same kind of call that a rule could do it. No event reports a refusal, so the
 * transcript is read, and only between turns: no call pays for this.
 */
import { claudeCodeTranscript } from "../../agents/claude-code/transcript.ts";
import { codexTranscript } from "../../agents/codex/transcript.ts";
import { copilotTranscript } from "../../agents/copilot/transcript.ts";
import { dialectOf } from "../../agents/dialects.ts";
import { geminiCliTranscript } from "../../agents/gemini-cli/transcript.ts";
import type { AgentName, Answer } from "../../agents/hook-event.ts";
import { asObject, parseJson } from "../../core/base/json.ts";
import { decide } from "../../core/policy/decide.ts";
import { isStop } from "../../core/policy/verdict.ts";
import {
  type CallKind,
  doingOf,
  isAboutContent,
  kindsOf,
  SESSIONS_FOR_HINT,
} from "../../core/suggestions/kinds.ts";
import { isRefusedByPerson, lastRefusalIn } from "../../core/traces/corrections.ts";
import type { Format } from "../../core/traces/source.ts";
import type { TraceCall } from "../../core/traces/trace.ts";
import { placeIn, readTail } from "../../machine/place.ts";
import { loadRefusals, saveRefusals } from "../../machine/refusals.ts";
import { fileKey } from "../../machine/state.ts";
import { type HookRun, transcriptOf } from "./hook-run.ts";

const TAIL_BYTES = 1024 * 1024;
/** A shorter id may be a counter, which starts again in each session. */
const UNIQUE_ID_LENGTH = 20;

/** Cursor records no refusal. */
const FORMATS: Partial<Record<AgentName, Format>> = {
  "claude-code": claudeCodeTranscript,
  codex: codexTranscript,
  "gemini-cli": geminiCliTranscript,
  copilot: copilotTranscript,
};

/** Counts the session's new refusals, and answers with the hint if one is due. */
export function hintAtRule(run: HookRun): Answer {
  const { event, host } = run;
  // The hint is given once, so it must not be spent where nobody would see it.
  if (host.probing || !dialectOf(event).reply({ notice: "hint" }, event.moment)) return {};
  try {
    const kind = countRefusals(run);
    if (!kind) return {};
    return {
      notice: `thymus: in three sessions now, you have kept your agent from ${doingOf(kind)}. A rule could do that for you. Run "thymus capture" to start one, or "thymus suggest" to see what else keeps coming up.`,
    };
  } catch {
    // A hint is not worth a fault, and one that cannot be remembered would be given again and again.
    return {};
  }
}

/** Returns a kind that has now been refused in enough sessions, the first time that it has. */
function countRefusals(run: HookRun): CallKind | undefined {
  const { event, clone } = run;
  const format = FORMATS[event.agent];
  if (!format || event.sessionId === undefined) return undefined;
  const tail = readTail(transcriptOf(run), TAIL_BYTES);
  const last = lastRefusalIn(tail);
  if (last === undefined) return undefined;
  const [session, mark] = [fileKey(event.sessionId), fileKey(`${event.sessionId} ${last}`)];
  const { counted, told, read } = loadRefusals(clone);
  if (read.includes(mark)) return undefined;

  let due: CallKind | undefined;
  for (const refused of refusedCalls(format, tail)) {
    const { id = "", time } = refused;
    const call = fileKey(id.length >= UNIQUE_ID_LENGTH ? `${id} ${time}` : session);
    for (const each of unguardedKinds(run, refused)) {
      const kind = fileKey(each.key);
      const earlier = counted.filter((other) => other.kind === kind);
      if (told.includes(kind) || earlier.some((other) => other.session === session || other.call === call))
        continue;
      counted.push({ kind, session, call });
      if (earlier.length + 1 < SESSIONS_FOR_HINT) continue;
      told.push(kind);
      due = each;
    }
  }
  saveRefusals(clone, { counted, told, read: [...read, mark] });
  return due;
}

function refusedCalls(format: Format, tail: string): TraceCall[] {
  const rows = tail.split("\n").flatMap((text, line) => {
    const value = asObject(parseJson(text));
    return value ? [{ value, line }] : [];
  });
  const traces = format.read(rows, { file: "", options: {}, diagnostics: [], included: [] });
  return traces.flatMap(({ calls }) => calls.filter(isRefusedByPerson));
}

/** A call that a policy asks about has its rule already. An edit is mostly refused for what it says. */
function unguardedKinds(
  { clone, event, host, set, session, audience }: HookRun,
  call: TraceCall,
): CallKind[] {
  const place = placeIn(clone, call.place?.cwd ?? event.cwd ?? host.cwd, host.env, false);
  const { decision, effects } = decide(set, call, { place, history: session.history, audience });
  return isStop(decision) ? [] : kindsOf(effects, place).filter((kind) => !isAboutContent(kind));
}
