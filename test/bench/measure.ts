import { seededRandom, shuffled } from "../../app/core/base/random.ts";

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values: readonly number[]) => quantile(values, 0.5);

/** Milliseconds for each subject. Every round runs them all, in a new order, so that load falls on all alike. */
export function interleave<Name extends string>(
  subjects: Record<Name, (round: number) => void>,
  rounds: number,
) {
  const names = Object.keys(subjects) as Name[];
  const times = Object.fromEntries(names.map((name) => [name, []])) as Record<Name, number[]>;
  const random = seededRandom("bench");
  for (let round = 0; round < rounds; round++) {
    for (const name of shuffled(names, random)) {
      const start = performance.now();
      subjects[name](round);
      times[name].push(performance.now() - start);
    }
  }
  return times;
}

/** Prints a figure beside its target. A miss fails the benchmark. */
export function atMost(what: string, value: number, limit: number, unit = "×") {
  const met = value <= limit;
  console.log(`${met ? "✓" : "✗"} ${what.padEnd(44)} ${value.toFixed(2)}${unit} (at most ${limit}${unit})`);
  if (!met) process.exitCode = 1;
}
