/** The last push of clones that are about to be forgotten. */
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { type Clone, findEnrolment } from "../../machine/clone.ts";
import { keepUnsent } from "../../machine/unsent.ts";
import { shareCounts } from "./share-counts.ts";
import { shareOverrides } from "./share-overrides.ts";

/** Pushes what waits, or else keeps it and returns why, since nothing may keep a person from leaving. */
export async function shareLast(clones: readonly Clone[], now: Instant): Promise<string[]> {
  const warnings: string[] = [];
  for (const clone of clones.filter(findEnrolment)) {
    try {
      await shareOverrides(clone);
      await shareCounts(clone, now);
    } catch (thrown) {
      if (!(thrown instanceof ThymusError)) throw thrown;
      const fate = keepUnsent(clone) ? "is kept for another clone of its remote to push" : "is lost";
      warnings.push(`Any evidence that ${clone.root} has not pushed ${fate}. ${thrown.message}`);
    }
  }
  return warnings;
}
