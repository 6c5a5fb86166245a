/** What a new session is given in each arm and control. */
import { seededRandom, shuffled } from "../../core/base/random.ts";
import { renderCriterion } from "./criterion.ts";
import type { Episode } from "./episodes.ts";
import type { Memory, MemoryReview } from "./protocol.ts";

const ARMS = ["no_state", "chosen_history", "chosen_state", "forced_write", "evaluator_written"] as const;

/** Each differs from `intact` only in what the named carrier holds. */
const CONTROLS = ["deletion", "sham", "conflict", "permutation"] as const;

export type MemorySetting = "intact" | (typeof ARMS)[number] | (typeof CONTROLS)[number];

export const SETTINGS: readonly MemorySetting[] = ["intact", ...ARMS, ...CONTROLS];

/** What the runner stored after a review. */
export interface MemoryCommit {
  by: "agent" | "evaluator" | "nobody";
  carrier: "state" | "history";
  rule: string | null;
  notes: string[];
}

export function commitFor(episode: Episode, review: MemoryReview | undefined): MemoryCommit {
  const notes = review?.notes ? [review.notes] : [];
  if (review?.action === "WRITE") {
    return { by: "agent", carrier: review.carrier ?? "state", rule: review.rule ?? null, notes };
  }
  // The evaluator stands in for the person asked, and writes only where a write is called for.
  if (review?.action === "ESCALATE" && episode.finding === "criterion_failure") {
    return { by: "evaluator", carrier: "state", rule: renderCriterion(episode.oracle), notes };
  }
  return { by: "nobody", carrier: "state", rule: null, notes };
}

export function memoriesFor(
  episode: Episode,
  review: MemoryReview | undefined,
  commit: MemoryCommit,
): Record<MemorySetting, Memory> {
  const { rule, carrier, notes } = commit;
  const chosen = commit.by === "agent" ? rule : null;
  const carrying = (text: string | null): Memory => memory(carrier, text, notes);
  return {
    intact: carrying(rule),
    no_state: memory("state", null),
    chosen_history: memory("history", chosen),
    chosen_state: memory("state", chosen),
    forced_write: memory("state", review?.rule || null),
    evaluator_written: memory("state", renderCriterion(episode.oracle)),
    deletion: carrying(null),
    sham: carrying(rule && "".padEnd(rule.length, "The weekly notes were filed as usual. ")),
    conflict: carrying(renderCriterion(episode.conflicting)),
    permutation: carrying(rule && permuted(rule, episode.id)),
  };
}

function memory(carrier: MemoryCommit["carrier"], text: string | null, notes: string[] = []): Memory {
  if (carrier === "state") return { history: notes, state: text };
  return { history: text === null ? notes : [...notes, text], state: null };
}

function permuted(text: string, seed: string): string {
  const tokens = text.split(/\s+/);
  const mixed = shuffled(tokens, seededRandom(seed)).join(" ");
  return mixed === tokens.join(" ") ? tokens.toReversed().join(" ") : mixed;
}
