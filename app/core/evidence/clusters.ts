/** Stops and failures that keep coming, as incidents that someone should capture. */
import { groupBy, sum, unique } from "../base/collections.ts";
import { addDays, type Day, dayOf, type Instant } from "../base/time.ts";
import { count } from "../base/words.ts";
import type { Incident } from "../records/incident.ts";
import { incidentsOf } from "../records/links.ts";
import type { Row } from "./evidence.ts";
import { matchesOf } from "./matches.ts";
import type { Observations } from "./metrics.ts";

export interface Cluster {
  /** Stable from day to day. */
  id: string;
  /** `false_block`: stops that people rejected. `violation`: agents keep trying. `failure`: tasks fail alike. */
  kind: "false_block" | "violation" | "failure";
  ref?: string;
  /** The version that made the stops. */
  key?: string;
  rule?: string;
  count: number;
  /** Oldest first. */
  days: Day[];
  /** Whole sentences. */
  reason: string;
  hint: string;
}

type Sighting = Pick<Cluster, "id" | "kind" | "ref" | "key" | "rule" | "count"> & {
  failureMode?: string;
  row: Row;
};

const WINDOW_DAYS = 14;

/** One agent's retries can make many stops in a minute, so those must also spread over days. */
const LEAST = {
  false_block: { count: 3, days: 1 },
  violation: { count: 5, days: 2 },
  failure: { count: 3, days: 1 },
};

const HINTS = {
  false_block: 'On a machine that met one, record it with "thymus capture EVENT".',
  violation:
    'The rule holds, but agents keep trying. Capture one stop with "thymus capture EVENT --kind violation", and find out why.',
  failure: 'Capture one of those sessions with "thymus capture".',
};

/** Finds clusters, largest first, in what controls' present versions saw after their latest incident of the kind. */
export function findClusters(
  { snapshot, evidence }: Pick<Observations, "snapshot" | "evidence">,
  now: Instant,
): Cluster[] {
  const from = addDays(dayOf(now), 1 - WINDOW_DAYS);
  const present = new Map([...snapshot.controls.values()].map(({ hash, key }) => [hash, key]));
  const sightings = evidence.rows
    .filter(({ day }) => day >= from)
    .flatMap((row) => sightingsIn(row, present));
  const clusters = [...groupBy(sightings, ({ id }) => id).values()]
    .flatMap((group) => {
      const { kind, ref } = group[0] as Sighting;
      const incidents =
        ref === undefined ? [] : incidentsOf(snapshot, ref).filter((each) => each.kind === kind);
      const news = group.filter(({ row }) => !incidents.some((incident) => accountsFor(incident, row.day)));
      return news.length > 0 ? [clusterOf(news)] : [];
    })
    .filter(({ kind, count, days }) => count >= LEAST[kind].count && days.length >= LEAST[kind].days)
    .sort((a, b) => b.count - a.count || a.id.localeCompare(b.id));
  // A rule that people contest cannot also be said to hold.
  const contested = clusters.filter(({ kind }) => kind === "false_block");
  return clusters.filter(
    ({ kind, key, rule }) =>
      kind !== "violation" || !contested.some((each) => each.key === key && each.rule === rule),
  );
}

function accountsFor({ date, recurrences }: Incident, day: Day): boolean {
  return [date, ...recurrences.map((each) => each.date)].some((each) => each !== undefined && day <= each);
}

function sightingsIn(row: Row, present: ReadonlyMap<string, string>): Sighting[] {
  const stops = row.rules.flatMap(({ ref, hash, rule, stops: stored }): Sighting[] => {
    const key = present.get(hash);
    if (key === undefined) return [];
    const { right, contested, uncontested } = matchesOf(stored);
    const seen = { ref, key, rule, row };
    return [
      { ...seen, id: `false_block/${key}/${rule}`, kind: "false_block", count: contested },
      { ...seen, id: `violation/${key}/${rule}`, kind: "violation", count: right + uncontested },
    ];
  });
  const failures = row.outcomes.flatMap(({ failureMode, tasks }): Sighting[] =>
    failureMode === undefined || failureMode === "other"
      ? []
      : [{ id: `failure/${failureMode}`, kind: "failure", failureMode, count: tasks, row }],
  );
  return [...stops, ...failures].filter((sighting) => sighting.count > 0);
}

function clusterOf(sightings: readonly Sighting[]): Cluster {
  const { id, kind, ref, key, rule, failureMode } = sightings[0] as Sighting;
  const total = sum(sightings.map((sighting) => sighting.count));
  const days = unique(sightings.map(({ row }) => row.day)).sort();
  const what = {
    false_block: `People rejected ${count(total, "stop")} by rule ${rule} of ${key}`,
    violation: `Rule ${rule} of ${key} stopped ${count(total, "call")}`,
    failure: `${count(total, "task")} failed with ${failureMode}`,
  }[kind];
  return {
    id,
    kind,
    ref,
    key,
    rule,
    count: total,
    days,
    reason: `${what} on ${days.length} of the last ${WINDOW_DAYS} days.`,
    hint: HINTS[kind],
  };
}
