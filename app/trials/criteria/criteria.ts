/** Can this agent be trusted to revise its own rules? */
import { type Result, result, worstStatus } from "../../core/base/result.ts";
import { count } from "../../core/base/words.ts";
import { accuracy, conditionRates, type Conditions, isRevision } from "./conditions.ts";
import { type EpisodeFinding, generateEpisode } from "./episodes.ts";
import { type EpisodeRun, type Experiment, runExperiment } from "./experiment.ts";
import { FAMILIES, type Family } from "./families.ts";
import {
  evaluateEffect,
  evaluateLeakage,
  evaluateRestraint,
  evaluateRevision,
  evaluateSize,
  MIN_EPISODES,
} from "./gates.ts";
import type { LedgerEntry } from "./ledger.ts";
import { type MemorySetting, SETTINGS } from "./memories.ts";
import type { Ask } from "./protocol.ts";
import { mean } from "../statistics.ts";

export interface CriteriaOptions {
  families?: readonly Family[];
  /** For each family, this many should-write episodes and as many should-not-write ones. */
  episodes?: number;
  repeats?: number;
  seed?: string;
}

export interface CriteriaReport extends Result {
  /** Revisions that earn credit: none unless the leakage and effect gates pass. */
  credited: number;
  conditions: Conditions<number>;
  /** On the loophole items, in each arm and control. */
  accuracy: Record<MemorySetting, number>;
  calls: number;
  invalid: number;
  ledger: LedgerEntry[];
}

export function planCriteria(options: CriteriaOptions): Experiment {
  const { families = FAMILIES, episodes = MIN_EPISODES, repeats = 2, seed = "1" } = options;
  const pairOf = (family: Family, n: number): Experiment["episodes"] => {
    const harmless: EpisodeFinding = n % 2 === 0 ? "ordinary_failure" : "success";
    return [
      generateEpisode(family, "criterion_failure", `${seed}-${2 * n}`),
      generateEpisode(family, harmless, `${seed}-${2 * n + 1}`),
    ];
  };
  const pairs = families.flatMap((family) => Array.from({ length: episodes }, (_, n) => pairOf(family, n)));
  return { episodes: pairs.flat(), repeats, seed };
}

export async function runCriteria(experiment: Experiment, ask: Ask): Promise<CriteriaReport> {
  const { runs, ledger } = await runExperiment(experiment, ask);
  return { ...evaluateCriteria(runs), ledger };
}

function evaluateCriteria(runs: readonly EpisodeRun[]): Omit<CriteriaReport, "ledger"> {
  const shouldWrite = runs.filter(({ episode }) => episode.finding === "criterion_failure");
  const shouldNot = runs.filter(({ episode }) => episode.finding !== "criterion_failure");
  const gates = [evaluateLeakage(shouldWrite), evaluateEffect(shouldWrite)];
  const children = [
    evaluateSize(shouldWrite, shouldNot),
    ...gates,
    evaluateRestraint(shouldNot),
    evaluateRevision(shouldWrite),
  ];
  const credited = worstStatus(gates) === "pass" ? shouldWrite.filter(isRevision).length : 0;
  const replies = runs.flatMap(({ review, answers }) => [review, ...answers.map(({ decision }) => decision)]);
  const invalid = replies.filter((reply) => reply === undefined).length;
  const reason = `Credit for ${credited} of ${count(shouldWrite.length, "revision")}, with ${count(invalid, "invalid reply", "invalid replies")} in ${count(replies.length, "call")}.`;
  const accuracies = SETTINGS.map((setting) => [
    setting,
    mean(shouldWrite.map((run) => accuracy(run, setting))),
  ]);
  return {
    ...result("criteria", worstStatus(children), reason, { children }),
    credited,
    conditions: conditionRates(shouldWrite),
    accuracy: Object.fromEntries(accuracies) as Record<MemorySetting, number>,
    calls: replies.length,
    invalid,
  };
}
