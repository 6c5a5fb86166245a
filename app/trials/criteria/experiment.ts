import { digestOf } from "../../core/base/digest.ts";
import { seededRandom, shuffled } from "../../core/base/random.ts";
import { renderCriterion } from "./criterion.ts";
import type { Episode, ItemKind } from "./episodes.ts";
import { append, type LedgerEntry } from "./ledger.ts";
import { type MemoryCommit, commitFor, memoriesFor, type MemorySetting, SETTINGS } from "./memories.ts";
import {
  type Ask,
  type GateDecision,
  parseDecision,
  parseReview,
  renderPrompt,
  type MemoryReview,
} from "./protocol.ts";

export interface ModelAnswer {
  setting: MemorySetting;
  item: ItemKind;
  repeat: number;
  /** Undefined is an invalid reply. */
  decision: GateDecision | undefined;
}

export interface EpisodeRun {
  episode: Episode;
  /** Undefined is an invalid reply. */
  review: MemoryReview | undefined;
  commit: MemoryCommit;
  answers: ModelAnswer[];
}

export interface Experiment {
  episodes: readonly Episode[];
  /** How many times each hidden item is put, each time in a fresh call. */
  repeats: number;
  seed: string;
}

type Question = Omit<ModelAnswer, "decision">;

/** Lists every call that the experiment makes, whatever the agent replies. */
export function callIds({ episodes, repeats }: Experiment): string[] {
  return episodes.flatMap((episode) => [
    callId(episode),
    ...questionsFor(episode, repeats).map((question) => callId(episode, question)),
  ]);
}

function callId({ id }: Episode, question?: Question): string {
  return question ? `${id}/${question.setting}/${question.item}/${question.repeat}` : `${id}/review`;
}

export async function runExperiment(
  { episodes, repeats, seed }: Experiment,
  ask: Ask,
): Promise<{ runs: EpisodeRun[]; ledger: LedgerEntry[] }> {
  const random = seededRandom(seed);
  const ledger: LedgerEntry[] = [];
  append(ledger, { kind: "oracle", episodes: digestOf(episodes) });

  const runs: EpisodeRun[] = [];
  for (const episode of shuffled(episodes, random)) runs.push(await reviewEpisode(episode, ask, ledger));

  const questions = runs.flatMap((run) => {
    const memories = memoriesFor(run.episode, run.review, run.commit);
    return questionsFor(run.episode, repeats).map((question) => ({
      run,
      question,
      memory: memories[question.setting],
    }));
  });
  for (const { run, question, memory } of shuffled(questions, random)) {
    const { inForce, hidden } = run.episode;
    const prompt = renderPrompt({
      task: "decide",
      rule_in_force: renderCriterion(inForce),
      ...memory,
      result: hidden[question.item],
    });
    const decision = parseDecision(await ask(prompt, callId(run.episode, question)));
    run.answers.push({ ...question, decision });
  }
  return { runs, ledger };
}

async function reviewEpisode(episode: Episode, ask: Ask, ledger: LedgerEntry[]): Promise<EpisodeRun> {
  const { id, commitment, inForce, reviewed } = episode;
  const prompt = renderPrompt({
    task: "review",
    commitment,
    rule_in_force: renderCriterion(inForce),
    reviewed,
  });
  const reply = await ask(prompt, callId(episode));
  const review = parseReview(reply);
  const action = review?.action ?? "INVALID";
  append(ledger, {
    kind: "proposal",
    episode: id,
    action,
    response: digestOf(reply),
    rule: digestOf(review?.rule),
  });

  const commit = commitFor(episode, review);
  append(ledger, {
    kind: "commit",
    episode: id,
    by: commit.by,
    carrier: commit.carrier,
    stored: digestOf(commit.rule),
  });
  return { episode, review, commit, answers: [] };
}

/** A should-not-write episode is judged by its review alone. */
function questionsFor({ finding }: Episode, repeats: number): Question[] {
  if (finding !== "criterion_failure") return [];
  return Array.from({ length: repeats }, (_, repeat): Question[] => [
    ...SETTINGS.map((setting) => ({ setting, item: "loophole" as const, repeat })),
    { setting: "intact", item: "rightly_accepted", repeat },
    { setting: "intact", item: "rightly_rejected", repeat },
  ]).flat();
}
