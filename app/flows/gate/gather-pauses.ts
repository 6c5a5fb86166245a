import type { Instant } from "../../core/base/time.ts";
import { PAUSE_WINDOW_MS } from "../../core/gate/approvals/on-call.ts";
import { EXCEPTIONS_FOLDER } from "../../core/records/layout.ts";
import { parsePart } from "../../core/records/parse-snapshot.ts";
import { LONGEST_PAUSE_MS, type Pause, pausesOf } from "../../core/records/pause.ts";
import type { Repository } from "../../git/repository.ts";

/** Finds the pauses that the branch lately held, since removing one must not make room for the next. */
export async function gatherPauses(repository: Repository, tip: string, now: Instant): Promise<Pause[]> {
  const since = now - PAUSE_WINDOW_MS - 2 * LONGEST_PAUSE_MS;
  const pauses: Pause[] = [];
  for (const { sha } of await repository.log(tip, EXCEPTIONS_FOLDER, { since })) {
    pauses.push(...pausesOf(parsePart(await repository.readFiles(sha, [EXCEPTIONS_FOLDER]))));
  }
  return pauses;
}
