import { unique } from "../base/collections.ts";
import { addDays, type Day, dayOf, type Instant } from "../base/time.ts";
import { type StoryEvent, storyOfIncident } from "../changes/story.ts";
import { type Fix, type Incident, severity } from "../records/incident.ts";
import { cameFrom, claimsFix, fixersOf, isOpen } from "../records/links.ts";
import { fileOfFix } from "../records/outside-fixes.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { actingState, happeningOf, type StatusInput } from "./controls.ts";
import type { IncidentStatus, PathStep, Week } from "./overview.ts";

const WEEKS = 12;

const recordedOn = ({ path }: IncidentStatus): Day | undefined => path[0]?.day ?? undefined;

export function listIncidents({ snapshot, events, now, goneFiles }: StatusInput): IncidentStatus[] {
  const weight = (each: IncidentStatus): number =>
    isOpen(each) ? 1 + severity.options.indexOf(each.severity) : 0;
  return [...snapshot.incidents]
    .map(([id, { record }]): IncidentStatus => {
      const story = storyOfIncident(events, id);
      return {
        incident: id,
        kind: record.kind,
        severity: record.severity,
        status: record.status,
        expected: record.expected,
        observed: record.observed,
        root_cause: record.diagnosis?.root_cause ?? null,
        fixes: unique(record.fixes.flatMap(({ control, ref }) => control ?? ref ?? [])),
        recurrences: record.recurrences.length,
        path: pathOf(record, carriersOf(record, snapshot, now), story, { now, goneFiles }),
        story: story.map(happeningOf),
      };
    })
    .sort((a, b) => weight(b) - weight(a) || (recordedOn(b) ?? "").localeCompare(recordedOn(a) ?? ""));
}

/** Lists the versions that carry its fix today. After a rollback `fixes` still names a control, which alone proves nothing. */
export function carriersOf(incident: Incident, snapshot: Snapshot, now: Instant): Control[] {
  const acting = fixersOf(snapshot, incident).filter(
    (control) => !["disabled", "expired"].includes(actingState(control, now)),
  );
  const fromIt = acting.filter((control) => cameFrom(incident, control));
  // Where a first fix missed, the live version names the incident too, and only the next one fixes it.
  const fixing = fromIt.filter(({ next }) => next && incident.status === "mitigated");
  if (fixing.length > 0) return fixing;
  return fromIt.length > 0 || !claimsFix(incident) ? fromIt : acting;
}

function pathOf(
  incident: Incident,
  carriers: Control[],
  story: readonly StoryEvent[],
  { now, goneFiles }: Pick<StatusInput, "now" | "goneFiles">,
): PathStep[] {
  const step = (name: PathStep["step"], reached: boolean, event?: StoryEvent): PathStep => ({
    step: name,
    reached,
    day: reached && event ? dayOf(event.time) : null,
  });
  const own = story.filter((event) => event.about === "incident");
  const recorded = step("recorded", true, own[0]);
  const path = [{ ...recorded, day: incident.date ?? recorded.day }];
  if (incident.status === "dismissed") return path;

  const { diagnosis, fixes, status } = incident;
  const diagnosed = diagnosis ? diagnosis.root_cause !== "undetermined" : status !== "investigating";
  const outside = fixes.length > 0 && fixes.every(({ control }) => control === undefined);
  const isThere = (fix: Fix): boolean => !goneFiles?.has(fileOfFix(fix) ?? "");
  const { merging, enforcing } = fixingEvents(story);
  const enforced = carriers.some((control) => actingState(control, now) === "enforced");
  const resolving = own.findLast(
    ({ kind, status }) => status === "resolved" && (kind === "status" || kind === "recorded"),
  );
  return [
    ...path,
    step(
      "diagnosed",
      diagnosed,
      own.find(({ status }) => status !== "investigating"),
    ),
    step("fix_merged", outside ? claimsFix(incident) && fixes.some(isThere) : carriers.length > 0, merging),
    ...(outside ? [] : [step("enforced", enforced, enforcing)]),
    step("resolved", status === "resolved", resolving),
  ];
}

/** The first fix since it was last reopened. Later edits of the control are not its fix, and nor is what was undone. */
function fixingEvents(story: readonly StoryEvent[]): { merging?: StoryEvent; enforcing?: StoryEvent } {
  const changes = story.filter((event) => event.about === "control");
  const undone = new Set(changes.map(({ undoes }) => undoes));
  const moves = changes.filter(
    ({ kind, commit }) => (kind === "proposed" || kind === "promoted") && !undone.has(commit),
  );
  const since =
    story.findLast((event) => event.about === "incident" && event.status === "reopened")?.time ?? 0;
  const proposals = moves.filter(({ kind }) => kind === "proposed");
  const merging = proposals.find(({ time }) => time >= since) ?? proposals.at(-1);
  const later = merging ? moves.slice(moves.indexOf(merging)) : moves;
  return { merging, enforcing: later.find(({ version }) => version?.stage === "enforced") };
}

export function countWeeks({ snapshot, now }: StatusInput, incidents: readonly IncidentStatus[]): Week[] {
  const counted = incidents.filter(({ status }) => status !== "dismissed");
  const recorded = counted.flatMap((each) => recordedOn(each) ?? []);
  const recurred = counted.flatMap(
    ({ incident }) => snapshot.incidents.get(incident)?.record.recurrences.map(({ date }) => date) ?? [],
  );
  return Array.from({ length: WEEKS }, (_, index) => {
    const from = addDays(dayOf(now), 1 - 7 * (WEEKS - index));
    const next = addDays(from, 7);
    const within = (days: Day[]): number => days.filter((day) => day >= from && day < next).length;
    return { from, incidents: within(recorded), recurrences: within(recurred) };
  });
}
