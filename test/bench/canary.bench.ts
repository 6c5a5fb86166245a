/** The error rates of canary analysis. Seeded, so the figures are the same on every machine. */
import { simulateCanaries, simulateTeams } from "../support/canary-simulation.ts";

const RUNS = 500;
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const expectThat = (holds) => void (holds || (process.exitCode = 1));

const wrong = { multiple: 4, contested: 0.5, burst: 5 };
const right = { right: 0.008, burst: 5 };
const isRarelyPromoted = ({ promoted }) => promoted < 0.05;
const isPromoted = ({ promoted, rolledBack }) => promoted > 0.9 && rolledBack === 0;
/** Those with no target show where the analysis is weak. */
const TEAMS = [
  ["4× the limit, half contested", wrong, isRarelyPromoted],
  ["  in bursts of 2", { ...wrong, burst: 2 }, isRarelyPromoted],
  ["  half of the bursts contested", { ...wrong, wholeBursts: true }],
  ["  in bursts of 10", { ...wrong, burst: 10 }],
  ["  with 5 people", { ...wrong, people: 5 }],
  ["4× the limit, a tenth contested", { ...wrong, contested: 0.1 }],
  ["A tenth of the limit, half contested", { ...wrong, multiple: 0.1 }],
  ["Right, as often as the first is wrong", right, isPromoted],
  ["  in bursts of 2", { ...right, burst: 2 }, isPromoted],
  ["  with 5 people", { ...right, people: 5 }],
];

console.log(`${RUNS} runs each, with a look on each of 60 days`);
console.log(
  "10 people make 1,000 calls a day. The cohort is 20%, nobody labels, and matches come in bursts of 5.",
);
console.table(
  TEAMS.map(([rule, scenario, target]) => {
    const result = simulateTeams({ ...scenario, runs: RUNS });
    if (target) expectThat(target(result));
    return {
      rule,
      promoted: percent(result.promoted),
      "on day (median)": result.medianDay ?? "",
      "ever told to roll back": percent(result.rolledBack),
      target: target ? ["✗", "✓"][Number(target(result))] : "",
    };
  }),
);

console.log("500 calls a day, all in force. False blocks come singly, and each is labelled.");
console.table(
  [0.1, 0.5, 1, 2].map((multiple) => {
    const result = simulateCanaries({ multiple, runs: RUNS });
    if (multiple >= 1) expectThat(isRarelyPromoted(result));
    if (multiple === 0.1) expectThat(result.promotedBy10000 > 0.9);
    return {
      "rate / limit": multiple,
      "promoted by 10,000 calls": percent(result.promotedBy10000),
      "ever promoted": percent(result.promoted),
      "ever told to roll back": percent(result.rolledBack),
    };
  }),
);
