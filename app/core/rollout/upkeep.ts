/** Plans for a control whose time is running out: more of it, or the end. */
import type { Day } from "../base/time.ts";
import { series } from "../base/words.ts";
import { filesOfControl } from "../records/layout.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { removalOf, rewritten, type RolloutPlan, titleOf } from "./plan.ts";
import { planReopening } from "./incident-status.ts";

/** Moves the control's `expires_at`. */
export function planExtension({ files }: Snapshot, control: Control, lastDay: Day): RolloutPlan {
  const record = rewritten(files, control, (document) => document.set("expires_at", lastDay));
  return {
    name: `extend-${control.id}`,
    subject: `Extend ${titleOf(control)} to ${lastDay}`,
    body: `After ${control.record.expires_at} it would no longer apply.`,
    edits: new Map([[control.path, record]]),
  };
}

/** Removes a next version, or a live one together with its next. */
export function planRetirement(snapshot: Snapshot, control: Control): RolloutPlan {
  const removal = new Map(
    removalOf(filesOfControl(snapshot.files, control.key, control.next ? "one" : "both")),
  );
  const { ids, edits } = planReopening(snapshot, removal, () => true);
  const sentences = [
    control.next ? "The live version stays." : "Its history stays in Git.",
    ...(ids.length > 0 ? [`This reopens ${series(ids)}, which nothing else fixes.`] : []),
  ];
  return {
    name: `retire-${control.id}`,
    subject: `Retire ${titleOf(control)}`,
    body: sentences.join("\n"),
    edits: new Map([...removal, ...edits]),
  };
}
