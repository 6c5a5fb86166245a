/** The error rates of canary analysis. Seeded, so the figures are the same on every machine. */
import { simulateCanaries } from "../support/canary-simulation.ts";

const RUNS = 2_000;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

const results = new Map(
  [0.1, 0.5, 1, 2, 10].map((multiple) => [multiple, simulateCanaries({ multiple, runs: RUNS })]),
);
console.log(`${RUNS} runs each, 500 calls a day, a look on each of 60 days`);
console.table(
  [...results].map(([multiple, result]) => ({
    "rate / limit": multiple,
    "promoted by 10,000 calls": percent(result.promotedBy10000),
    "ever promoted": percent(result.promoted),
    "by the belief alone": percent(result.believed),
    "ever told to roll back": percent(result.rolledBack),
  })),
);
if (results.get(2).promoted >= 0.05 || results.get(0.1).promotedBy10000 <= 0.9) process.exitCode = 1;
