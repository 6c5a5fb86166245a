import { type Edits, withEdits } from "../records/files.ts";
import { parseSnapshot } from "../records/parse-snapshot.ts";
import type { Snapshot } from "../records/snapshot.ts";

/** Returns the records as the edits would leave them, beneath the same central layer, which parsing alone would drop. */
export function withChanges({ files, central }: Snapshot, edits: Edits): Snapshot {
  return { ...parseSnapshot(withEdits(files, edits)), central };
}
