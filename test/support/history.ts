/** A default branch's history, with no Git. */
import { sha256 } from "../../app/core/base/digest.ts";
import { parseSnapshot } from "../../app/core/records/parse-snapshot.ts";
import { withEdits } from "../../app/core/records/files.ts";
import { MINIMAL, textsOf } from "./records.ts";

/** Each merge is `[day, subject, edits]`. The first also adds `MINIMAL`. */
export function historyOf(...merges) {
  let files = new Map();
  const revisions = merges.map(([day, subject, edits], index) => {
    const before = files;
    files = withEdits(before, new Map(Object.entries(textsOf({ ...(index === 0 && MINIMAL), ...edits }))));
    return { sha: shaOf(subject), time: Date.parse(`${day}T09:00:00Z`), subject, before, files };
  });
  return { revisions, snapshot: parseSnapshot(files) };
}

export const shaOf = (subject) => sha256(subject).slice(0, 40);
