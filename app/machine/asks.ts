/** What a session keeps of the questions that the hook has asked. It holds no text of a call but a redacted quote. */
import type { NamedOverride } from "../core/evidence/named-overrides.ts";
import type { StandingApproval, Question } from "../core/policy/approval.ts";

/** One call that a person was asked about. */
export interface OpenAsk {
  event: string;
  questions: Question[];
  /** As a list of asks shows it. */
  summary: string;
  /** What `thymus allow N` takes. Absent once the person has moved on without an answer. */
  number?: number;
  /** It was asked after the person's latest message. */
  fresh?: boolean;
  /** The agent was told to prompt, so the same call running is a yes. `call` is a digest of it. */
  prompt?: { call: string; callId?: string };
  /** What an approval by message would publish. Present only if the person was told so with the question. */
  named?: NamedOverride["rules"];
  /** The log says how it ended. */
  ended?: boolean;
}

export interface Asks {
  /** Not approved, oldest first. */
  open: OpenAsk[];
  /** Approved by `thymus allow`, for a call that has yet to be made again. */
  allowed: Pick<OpenAsk, "event" | "questions">[];
  remembered: StandingApproval[];
  /** The latest number given since the person last moved on. */
  numbered: number;
  /** The next prompt will be thymus's own refusal of a finish. */
  fedBack?: boolean;
  /** The agent has arranged to be given `thymus allow`. */
  scheduled?: boolean;
  /** The id of the latest call that an approval let through. */
  passed?: string;
}

export const NO_ASKS: Asks = { open: [], allowed: [], remembered: [], numbered: 0 };
