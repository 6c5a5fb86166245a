import { dayOf } from "../base/time.ts";
import { count } from "../base/words.ts";
import { type Arrival, describeUnreviewed, describeUntold } from "../gate/passage.ts";
import { classifyPath } from "../records/layout.ts";
import type { StatusInput } from "./controls.ts";
import type { Attention } from "./overview.ts";

const MOST_LISTED = 3;

/** Lists the latest changes that went round the gate. One can wait once the gate has passed a change to each of its files. */
export function listUnreviewed({ recent, publish }: StatusInput): Attention[] {
  if (typeof recent !== "object") return [];
  const reviewed = new Map<string, number>();
  for (const { gate, paths, time } of recent.arrivals) {
    if (gate === "passed") for (const path of paths) reviewed.set(path, time);
  }
  const isSeenTo = ({ paths, time }: Arrival): boolean =>
    paths.length > 0 && paths.every((path) => (reviewed.get(path) ?? 0) > time);
  const urgencyOf = (changes: readonly Arrival[]): Attention["urgency"] =>
    changes.every(isSeenTo) ? "soon" : "today";

  const items = recent.unreviewed
    .slice(-MOST_LISTED)
    .reverse()
    .map((change): Attention => ({
      kind: "unreviewed",
      urgency: urgencyOf([change]),
      subject: subjectOf(change),
      title: "Review an unreviewed change",
      reason: describeUnreviewed(change, publish),
      command: change.paths.length > 0 ? `git show --first-parent ${change.sha.slice(0, 12)}` : null,
    }));
  const older = recent.unreviewed.slice(0, -MOST_LISTED);
  if (!older[0]) return items;
  return [
    ...items,
    {
      kind: "unreviewed",
      urgency: urgencyOf(older),
      subject: null,
      title: "Review earlier unreviewed changes",
      reason: `${count(older.length, "more change")} landed with no passing gate.`,
      command: `thymus report --since ${dayOf(older[0].time)}`,
    },
  ];
}

/** Says why it is not known of every recent change whether it passed the gate. GitHub's errors are not published. */
export function whyUnchecked({ recent, publish }: StatusInput): string | null {
  if (typeof recent === "string") return publish ? "GitHub was not asked, or did not answer." : recent;
  return describeUntold(recent?.untold ?? []).join(" ") || null;
}

function subjectOf({ paths: [path, ...others] }: Arrival): string | null {
  if (path === undefined || others.length > 0) return null;
  const kind = classifyPath(path);
  return kind.kind === "control" ? kind.control.ref : path;
}
