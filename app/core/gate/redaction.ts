/** The part of `records` that keeps secrets out of the repository and merged evidence as it was. */
import { startOf } from "../base/diagnostics.ts";
import type { JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Result } from "../base/result.ts";
import { decodeLossy } from "../base/text.ts";
import { isRegular } from "../changes/merge.ts";
import { hashedText } from "../records/content-hash.ts";
import { ROOT, type TreeFile } from "../records/files.ts";
import { tracesOf } from "../records/incident.ts";
import { judgeIncident } from "../replay/incidents.ts";
import { locationOf } from "../skills/content.ts";
import { secretsInSkill } from "../skills/secrets.ts";
import { readAtif } from "../traces/formats/atif-read.ts";
import { findSecrets, REDACTED } from "../redaction/secrets.ts";
import type { TraceCall } from "../traces/trace.ts";
import { noted, refused } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";

const MAX_SECRETS_PER_FILE = 10;

/** Space, the usual placeholders, and the neutral account name that stands in for a person's. */
const BETWEEN_KEPT_WORDS = /\s+|[[<]?redacted[\]>]?|x{4,}|\*{3,}|…|\.{3}|\bdev\d*\b/i;

export function addedSecrets({ base, head, changes }: Proposal): Result[] {
  return changes.files.flatMap(({ path, kind: place }) => {
    const isAgents = place.startsWith("agent-");
    const text = isAgents || path.startsWith(`${ROOT}/`) ? scannableText(head.files.get(path)) : "";
    const secrets =
      isAgents || path.startsWith(`${ROOT}/skills/`)
        ? secretsInSkill(text)
        : findSecrets(text).map((secret) => ({ ...secret, doubtful: false }));
    const known = secrets.length > 0 ? scannableText(base.files.get(path)) : "";
    return secrets
      .filter(({ start, end }) => !known.includes(text.slice(start, end)))
      .sort((a, b) => Number(a.doubtful) - Number(b.doubtful))
      .slice(0, MAX_SECRETS_PER_FILE)
      .map(({ kind, start, doubtful }) => {
        const at = locationOf(path, text, start);
        if (doubtful) {
          const reason = `${path} adds what may be a secret (${kind}).`;
          return noted({ code: "possible-secret", at, reason, hint: "Check that it is a sample." });
        }
        return refused({
          code: "secret",
          at,
          reason: `${path} adds what looks like a secret (${kind}).`,
          hint: "Take it out. If it is real, revoke it too: it is already in this branch's history.",
        });
      });
  });
}

export function rewrittenEvidence(proposal: Proposal): Result[] {
  return proposal.changes.files
    .filter(({ kind, how }) => kind === "trace" && how === "modified")
    .flatMap(({ path }) => {
      const fault = faultInRedaction(path, proposal);
      if (fault === undefined) return [];
      return refused({
        code: "evidence-rewritten",
        at: startOf(path),
        reason: `${path} is merged evidence and may change only to redact more, but ${fault}.`,
        hint: `Replace what must go with ${REDACTED}. Capture other evidence into a new trace. If the verdict rests on what must go, delete the trace, and give the incident a harmless call under "evidence.calls".`,
      });
    });
}

function faultInRedaction(path: string, { base, head, proof }: Proposal): string | undefined {
  const [was, now] = [base, head].map((snapshot) => {
    const file = snapshot.files.get(path);
    return isRegular(file) && file.size <= LIMITS.traceBytes
      ? readAtif(path, file.read()).traces[0]
      : undefined;
  });
  // A trace that could not be read was evidence of nothing, and may be repaired.
  if (!was) return undefined;
  if (!now) return "it can no longer be read";
  const essenceOf = ({ tool, input, status, result }: TraceCall): unknown => ({
    tool,
    input,
    status,
    result,
  });
  const altered = now.calls.findIndex((call, index) => {
    const original = was.calls[index];
    return !original || !isRedactionOf(essenceOf(original), essenceOf(call));
  });
  if (altered >= 0) return `call ${altered + 1} says something new`;
  const flipped = [...base.incidents.values()].find(
    ({ record }) =>
      tracesOf(record).includes(path) &&
      judgeIncident(proof().before, base, record).status !==
        judgeIncident(proof().before, head, record).status,
  );
  return flipped && `it changes the verdict on ${flipped.record.incident_id}`;
}

/** Apart from placeholders, `after` has only words that `before` has, in the same order. */
function isRedactionOf(before: unknown, after: unknown): boolean {
  if (after === undefined || after === REDACTED) return true;
  if (typeof before === "string" && typeof after === "string") {
    let from = 0;
    return after.split(BETWEEN_KEPT_WORDS).every((word) => {
      const found = before.indexOf(word, from);
      from = found + word.length;
      return found >= 0;
    });
  }
  if (!before || !after || typeof before !== "object" || typeof after !== "object") return before === after;
  return Object.entries(after).every(([key, value]) => isRedactionOf((before as JsonObject)[key], value));
}

function scannableText(file: TreeFile | undefined): string {
  if (!isRegular(file) || file.size > LIMITS.traceBytes) return "";
  return hashedText(file.read()) ?? decodeLossy(file.read());
}
