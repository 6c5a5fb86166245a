/** What an upgrade changes in the records: `min_version`, the starters, and canaries that would switch themselves off. */
import gt from "semver/functions/gt.js";
import { decodeLossy } from "../../core/base/text.ts";
import { hasLapsed, type Instant, latestDay } from "../../core/base/time.ts";
import { VERSION } from "../../core/base/version.ts";
import { withLabels } from "../../core/gate/proof/right-stops.ts";
import { nextKeyOf } from "../../core/records/control-key.ts";
import type { Rollout } from "../../core/records/fields.ts";
import { type Edits, fileOf, type TreeFile } from "../../core/records/files.ts";
import { classifyPath } from "../../core/records/layout.ts";
import { editRecord } from "../../core/records/render.ts";
import { type Control, policiesOf, type Snapshot } from "../../core/records/snapshot.ts";
import { REVIEWS_SINCE } from "../../core/rollout/fresh-canary.ts";
import { rewritten, setRollout } from "../../core/rollout/plan.ts";
import { starterFingerprint, withRollout } from "./starters.ts";

/** The fingerprint of each starter that a release has shipped and a later one has replaced. */
const SUPERSEDED = new Set<string>([
  "179d84f14a444102675c6eef40fdf0d17b8177b6f0c54e71f4436ba1a55dfa6f", // destructive-git 1.0.0
  "ceba0d1582c43e5e5ddb08b21d741c532a43c594a99782ce7c049b35f81a4447", // hook-bypass 1.0.0
  "5e687fd6f3163871f35b9f182de6a42d504c538dfb2e0a1c8841135308b82137", // secret-files 1.0.0
  "b66dcf956d75e6025d96e6f28fa65817dfa6caba9d53009f27e83c226b8bdf6a", // self-protection 1.0.0
  "e7afcb0f3e09248512354c29c86fa5db4b4c5b1c06f8853e9b236b0486053e95", // workspace-boundary 1.0.0
]);

/** A starter that has a newer version, but that the repository has made its own. */
export interface EditedStarter {
  path: string;
  version: string;
  text: string;
  newText: string;
}

export interface RecordUpgrade {
  edits: Edits;
  edited: EditedStarter[];
}

/** Plans the records' part of an upgrade. A starter that the repository has deleted stays deleted. */
export function planRecordUpgrade(starters: Snapshot, current: Snapshot, now: Instant): RecordUpgrade {
  const edits = new Map<string, string>();
  const edited: EditedStarter[] = [];
  const oldest = current.config.min_version ?? "0.0.0";
  // Once the repository knows `review_by`, an `until` is somebody's choice.
  const rolloutOf = ({ record }: Control): Rollout =>
    gt(REVIEWS_SINCE, oldest) ? withReview(record.rollout, now) : record.rollout;

  for (const [path, file] of current.files) {
    if (classifyPath(path).kind !== "config" || !gt(VERSION, oldest)) continue;
    edits.set(
      path,
      editRecord(file, (document) => document.set("min_version", VERSION), path),
    );
  }
  for (const control of current.controls.values()) {
    const rollout = rolloutOf(control);
    const was = control.record.rollout;
    if (rollout === was) continue;
    edits.set(
      control.path,
      rewritten(current.files, control, (document) => setRollout(document, was, rollout)),
    );
  }
  for (const starter of policiesOf(starters)) {
    const live = current.controls.get(starter.ref);
    if (live?.kind !== "policy" || !gt(starter.record.version, live.record.version)) continue;
    const text = decodeLossy((current.files.get(live.path) as TreeFile).read());
    const rollout = rolloutOf(live);
    const renewed = (kept: Rollout): string => {
      const shipped = withRollout(starters, starter, kept);
      const { right_stops: labels } = live.record.tests;
      return labels.length > 0 ? withLabels(fileOf(shipped), live.path, labels) : shipped;
    };
    if (!SUPERSEDED.has(starterFingerprint(text)) || current.controls.has(nextKeyOf(live.key))) {
      edited.push({ path: live.path, version: starter.record.version, text, newText: renewed(rollout) });
      continue;
    }
    const waiver = rollout.stage === "enforced" && { waive_canary: `The starter of thymus ${VERSION}.` };
    edits.set(live.path, renewed({ ...rollout, ...waiver }));
  }
  return { edits, edited };
}

/** A running canary's last day becomes the day of its review. One that has ended stays ended. */
function withReview(rollout: Rollout, now: Instant): Rollout {
  const { until, ...scope } = rollout.scope ?? {};
  if (rollout.stage !== "canary" || until === undefined || hasLapsed(until, now)) return rollout;
  const { scope: _scope, ...rest } = rollout;
  const due = latestDay([until, rollout.review_by ?? until]);
  return { ...rest, review_by: due, ...(Object.keys(scope).length > 0 && { scope }) };
}
