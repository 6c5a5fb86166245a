/** The part of `records` that keeps secrets out of the repository and merged evidence as it was. */
import { startOf } from "../base/diagnostics.ts";
import { sameJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Result } from "../base/result.ts";
import { decodeLossy } from "../base/text.ts";
import { isRegular } from "../changes/merge.ts";
import { ROOT, type TreeFile } from "../records/files.ts";
import { findSecrets } from "../traces/secrets.ts";
import { refused } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";

const MAX_SECRETS_PER_FILE = 10;

export function addedSecrets({ base, head, changes }: Proposal): Result[] {
  return changes.files.flatMap(({ path }) => {
    const text = path.startsWith(`${ROOT}/`) ? textOf(head.files.get(path)) : "";
    const secrets = findSecrets(text);
    const known = secrets.length > 0 ? textOf(base.files.get(path)) : "";
    return secrets
      .filter(({ start, end }) => !known.includes(text.slice(start, end)))
      .slice(0, MAX_SECRETS_PER_FILE)
      .map(({ kind, start }) => {
        const lines = text.slice(0, start).split("\n");
        return refused({
          code: "secret",
          at: { file: path, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 },
          reason: `${path} adds what looks like a secret (${kind}).`,
          hint: "Take it out. If it is real, revoke it too: it is already in this branch's history.",
        });
      });
  });
}

export function rewrittenEvidence({ base, head, changes }: Proposal): Result[] {
  return changes.files
    .filter(({ kind, how }) => kind === "trace" && how === "modified")
    .filter(({ path }) => !sameJson(textOf(base.files.get(path)), textOf(head.files.get(path))))
    .map(({ path }) =>
      refused({
        code: "evidence-rewritten",
        at: startOf(path),
        reason: `${path} is merged evidence, and may change only to redact more.`,
        hint: "Capture other evidence into a new trace.",
      }),
    );
}

function textOf(file: TreeFile | undefined): string {
  return isRegular(file) && file.size <= LIMITS.traceBytes ? decodeLossy(file.read()) : "";
}
