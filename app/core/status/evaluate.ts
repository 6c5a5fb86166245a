import { unique } from "../base/collections.ts";
import { ThymusError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { type StoryEvent, storyOfControl, storyOfIncident } from "../changes/story.ts";
import { refOf, stemOf } from "../records/control-key.ts";
import { resolveRef } from "../rollout/plan.ts";
import { hashedRef } from "../evidence/inherited-names.ts";
import { measure } from "../evidence/metrics.ts";
import { weighEvidence } from "../evidence/weighed.ts";
import { listAttention } from "./attention.ts";
import { happeningOf, listControls, type StatusInput } from "./controls.ts";
import { countWeeks, listIncidents } from "./incidents.ts";
import { listMetrics } from "./metrics.ts";
import type { Overview, RecordStatus } from "./overview.ts";
import { listProjects } from "./projects.ts";
import { whyUnchecked } from "./unreviewed.ts";

export function evaluateOverview(
  observed: StatusInput,
  source: Pick<Overview, "project" | "branch" | "commit" | "notices">,
): Overview {
  const input = { ...observed, ...weighEvidence(observed) };
  const [controls, incidents, metrics] = [listControls(input), listIncidents(input), measure(input)];
  const { days, sessions, calls } = metrics.totals;
  const [from, to] = [days[0], days.at(-1)];
  return {
    ...source,
    notices: [...source.notices, ...centralNotices(input)],
    unchecked: whyUnchecked(input),
    as_of: new Date(input.now).toISOString(),
    evidence: from && to ? { from, to, sessions, calls } : null,
    attention: listAttention(input, controls, incidents),
    controls,
    projects: listProjects(input),
    metrics: listMetrics(metrics),
    weeks: countWeeks(input, incidents),
    incidents,
  };
}

/** Once a central repository has been read, a notice may quote its records. */
function centralNotices({ snapshot: { central }, publish }: StatusInput): readonly string[] {
  if (!central?.commit || !publish || central.notices.length === 0) return central?.notices ?? [];
  return [`Central repository ${central.source}: something needs attention. "thymus status" says what.`];
}

/** Finds a record by id, name, path or published hash, whether the record is still there or only in history. */
export function findRecord(overview: Overview, events: readonly StoryEvent[], name: string): RecordStatus {
  const refs = unique([
    ...overview.controls.map(({ control }) => refOf(control)),
    ...events.flatMap((event) => (event.about === "control" ? event.ref : [])),
  ]);
  const ids = unique([
    ...overview.incidents.map(({ incident }) => incident),
    ...events.flatMap((event) => (event.about === "incident" ? event.id : [])),
  ]);
  const published = overview.controls.find(
    ({ control, hash, inherited_from: source }) =>
      source !== null && hashedRef({ ref: control, hash }) === name,
  );
  const wanted = (published ? refOf(published.control) : name)
    .normalize("NFC")
    .replace(/^(.*\/)?incidents\//, "")
    .replace(/\.ya?ml$/, "");
  const isIncident = ids.includes(wanted);
  if (!isIncident && !wanted.includes("/") && !refs.some((ref) => ref.endsWith(`/${refOf(wanted)}`))) {
    throw new ThymusError(
      `${overview.branch} has never had a control or an incident "${name}".`,
      didYouMean(
        wanted,
        [...ids, ...refs.map(stemOf)],
        'Only what is merged has a story. "thymus status" lists it.',
      ),
    );
  }
  const id = isIncident || refs.includes(wanted) ? wanted : resolveRef(name, refs);
  return {
    id,
    controls: overview.controls.filter(({ control }) => refOf(control) === id),
    incident: overview.incidents.find(({ incident }) => incident === id) ?? null,
    attention: overview.attention.filter(({ subject }) => subject === id),
    story: (isIncident ? storyOfIncident : storyOfControl)(events, id).map(happeningOf),
  };
}
