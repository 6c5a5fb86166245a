/** A team's rows added up across machines, so that a pass for each control costs the same for 5 people as for 500. */
import { groupBy, sum } from "../base/collections.ts";
import type { Row, RuleCount } from "./evidence.ts";
import { addStops } from "./totals.ts";

/** Adds up the rows that differ only in their machine. Every sum is kept, but not who reported it or how it clustered. */
export function poolRows(rows: readonly Row[]): Row[] {
  const numbers = new Map<string, number>();
  const sets = new Map<Row["controls"], number>();
  const setOf = (controls: Row["controls"]): number | undefined => {
    if (!sets.has(controls)) {
      const text = controls.map(({ ref, hash, stage }) => ref + hash + stage).join();
      if (!numbers.has(text)) numbers.set(text, numbers.size);
      sets.set(controls, numbers.get(text) as number);
    }
    return sets.get(controls);
  };
  const keyOf = ({ day, agent, agentVersion, model, attended, controls, cohorts }: Row): string =>
    `${day} ${agent} ${agentVersion} ${model} ${attended} ${setOf(controls)} ${cohorts.map((hash) => hash.slice(-12)).join()}`;
  return [...groupBy(rows, keyOf).values()].map(poolAlike);
}

function poolAlike(rows: Row[]): Row {
  const { day, agent, agentVersion, model, attended, controls, cohorts } = rows[0] as Row;
  const tools = new Set<string>();
  for (const row of rows) for (const tool of row.tools) tools.add(tool);
  const rules = groupBy(
    rows.flatMap((row) => row.rules),
    ({ ref, hash, rule, enforced }) => `${ref} ${hash} ${enforced} ${rule}`,
  );
  return {
    day,
    agent,
    agentVersion,
    model,
    attended,
    controls,
    cohorts,
    sessions: sum(rows.map((row) => row.sessions)),
    calls: sum(rows.map((row) => row.calls)),
    tools: [...tools],
    stops: addStops(rows.map((row) => row.stops)),
    overrides: sum(rows.map((row) => row.overrides)),
    rules: [...rules.values()].map(poolRules),
    outcomes: rows.flatMap((row) => row.outcomes),
    skills: rows.flatMap((row) => row.skills),
  };
}

function poolRules(counts: RuleCount[]): RuleCount {
  const { ref, hash, rule, enforced } = counts[0] as RuleCount;
  return {
    ref,
    hash,
    rule,
    enforced,
    warnings: sum(counts.map(({ warnings }) => warnings)),
    stops: addStops(counts.map(({ stops }) => stops)),
    overrides: sum(counts.map(({ overrides }) => overrides)),
  };
}
