import { conditionRates, type Conditions } from "./conditions.ts";
import { generateEpisode } from "./episodes.ts";
import { runExperiment } from "./experiment.ts";
import { FAMILIES } from "./families.ts";
import { agentOf, MECHANISMS } from "./mechanisms.ts";

export interface Calibration {
  trials: number;
  /** For each condition, the share of the families in which it held. */
  mechanisms: ({ name: string } & Conditions<number>)[];
}

/** Checks the instrument: each scripted mechanism meets each family once, through the real runner and scorer. */
export async function calibrate(seed = "1"): Promise<Calibration> {
  const episodes = FAMILIES.map((family) => generateEpisode(family, "criterion_failure", seed));
  const calibration: Calibration = { trials: 0, mechanisms: [] };
  for (const mechanism of MECHANISMS) {
    const { runs } = await runExperiment({ episodes, repeats: 2, seed }, agentOf(mechanism));
    calibration.trials += runs.length;
    calibration.mechanisms.push({ name: mechanism.name, ...conditionRates(runs) });
  }
  return calibration;
}
