/** The models, agent versions and tools that controls have met. It takes one pass over the rows, however many ask. */
import type { Day } from "../base/time.ts";
import type { Row } from "./evidence.ts";

const KINDS = ["models", "agentVersions", "tools"] as const;

type Met<T> = Record<(typeof KINDS)[number], T>;

export interface Surroundings {
  /** The first day on which each name was seen. */
  firstDays: Met<Map<string, Day>>;
  /** What was seen under each set of controls, by their hashes in one text. */
  bySet: Map<string, Met<Set<string>>>;
}

const each = <T>(make: (kind: keyof Met<T>) => T): Met<T> => ({
  models: make("models"),
  agentVersions: make("agentVersions"),
  tools: make("tools"),
});

export function surroundingsOf(rows: readonly Row[]): Surroundings {
  const { firstDays, bySet }: Surroundings = {
    firstDays: each(() => new Map<string, Day>()),
    bySet: new Map(),
  };
  const byList = new Map<Row["controls"], Met<Set<string>>>();
  for (const { day, controls, model, agent, agentVersion, tools } of rows) {
    let met = byList.get(controls);
    if (!met) {
      const hashes = controls.map(({ hash }) => hash).join();
      met = bySet.get(hashes) ?? each(() => new Set<string>());
      bySet.set(hashes, met);
      byList.set(controls, met);
    }
    const names = {
      models: model ? [model] : [],
      agentVersions: agentVersion ? [`${agent} ${agentVersion}`] : [],
      tools,
    };
    for (const kind of KINDS) {
      for (const name of names[kind]) {
        met[kind].add(name);
        if (day <= (firstDays[kind].get(name) ?? day)) firstDays[kind].set(name, day);
      }
    }
  }
  return { firstDays, bySet };
}

/** Lists what a version has met that nobody had seen by the day on which it was verified. */
export function metSince(
  verified: Day | undefined,
  hash: string,
  { firstDays, bySet }: Surroundings,
): Met<string[]> {
  const sets = [...bySet].flatMap(([hashes, met]) => (hashes.includes(hash) ? met : []));
  return each((kind) => {
    // Where the evidence begins after the verification, its first day is the nearest thing to how it was then.
    const first = [...firstDays[kind].values()].sort()[0] ?? "";
    const then = verified !== undefined && verified > first ? verified : first;
    return [...firstDays[kind]]
      .flatMap(([name, day]) => (day > then && sets.some((met) => met[kind].has(name)) ? name : []))
      .sort();
  });
}
