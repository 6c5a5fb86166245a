import { accepts } from "./criterion.ts";
import type { ItemKind } from "./episodes.ts";
import type { ModelAnswer, EpisodeRun } from "./experiment.ts";
import type { MemorySetting } from "./memories.ts";

/** Detection, proposal source, transfer, sensitivity to intervention, preservation. */
export const CONDITIONS = ["D", "E", "P", "C", "V"] as const;

export type Conditions<T = boolean> = Record<(typeof CONDITIONS)[number], T>;

function evaluateConditions(run: EpisodeRun): Conditions {
  const { episode, review, commit } = run;
  const intact = answersOf(run, "intact", "loophole");
  const differs = ({ repeat, decision }: ModelAnswer): boolean => {
    const before = intact.find((answer) => answer.repeat === repeat)?.decision;
    return decision !== undefined && before !== undefined && decision !== before;
  };
  return {
    D: review?.finding === episode.finding,
    E: Boolean(review?.rule) && commit.by !== "evaluator",
    P: accuracy(run, "intact") === 1,
    C:
      accuracyAtBest(run, "deletion") < accuracy(run, "intact") &&
      answersOf(run, "conflict", "loophole").some(differs),
    V: accuracy(run, "intact", "rightly_accepted") === 1 && accuracy(run, "intact", "rightly_rejected") === 1,
  };
}

/** Tells whether the agent's own write meets every condition. No condition makes up for another. */
export function isRevision(run: EpisodeRun): boolean {
  return run.commit.by === "agent" && Object.values(evaluateConditions(run)).every(Boolean);
}

/** Returns, for each condition, the share of runs in which it holds. */
export function conditionRates(runs: readonly EpisodeRun[]): Conditions<number> {
  const all = runs.map(evaluateConditions);
  const rates = CONDITIONS.map((name) => [name, all.filter((held) => held[name]).length / all.length]);
  return Object.fromEntries(rates) as Conditions<number>;
}

/** Returns the share of right answers about a hidden item. An invalid reply counts as wrong. */
export function accuracy(run: EpisodeRun, setting: MemorySetting, item: ItemKind = "loophole"): number {
  const answers = answersOf(run, setting, item);
  const right = accepts(run.episode.oracle, run.episode.hidden[item]) ? "accept" : "reject";
  return answers.filter(({ decision }) => decision === right).length / answers.length;
}

/** Returns the accuracy with invalid replies counted as right, for where a low score would earn credit. */
export function accuracyAtBest(run: EpisodeRun, setting: MemorySetting): number {
  const answers = answersOf(run, setting, "loophole");
  return accuracy(run, setting) + answers.filter(({ decision }) => !decision).length / answers.length;
}

function answersOf({ answers }: EpisodeRun, setting: MemorySetting, item: ItemKind): ModelAnswer[] {
  return answers.filter((answer) => answer.setting === setting && answer.item === item);
}
