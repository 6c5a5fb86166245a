import type { Diagnostic } from "../core/base/diagnostics.ts";
import type { ThymusError } from "../core/base/errors.ts";
import { count } from "../core/base/words.ts";
import { EVIDENCE_BRANCH } from "../core/evidence/evidence.ts";
import { plainText, renderDiagnostics } from "./diagnostics.ts";

export interface Exchange {
  /** Undefined until the user has answered. */
  consent?: boolean;
  /** The clone has no remote, so the branch is its own. */
  isLocal?: boolean;
  /** The files that were pushed. */
  pushed: string[];
  /** Named overrides, which need no consent to counts. */
  overrides: { pushed: number; waiting: number };
  commit?: string;
  diagnostics: readonly Diagnostic[];
  /** Nothing is lost by it: the next exchange catches up. */
  error?: ThymusError;
}

export function exchangeJson({ consent, pushed, overrides, commit, diagnostics, error }: Exchange): object {
  return {
    sharing: consent ?? null,
    pushed,
    overrides,
    commit: commit ?? null,
    diagnostics,
    error: error?.message ?? null,
  };
}

export function renderExchange(exchange: Exchange): string {
  return [plainText(headline(exchange)), describeOverrides(exchange), renderDiagnostics(exchange.diagnostics)]
    .filter(Boolean)
    .join("\n");
}

function describeSent(what: string, isLocal = false): string {
  return isLocal
    ? `Saved ${what} on the local ${EVIDENCE_BRANCH}, since this clone has no remote.`
    : `Pushed ${what} to ${EVIDENCE_BRANCH}.`;
}

function describeOverrides({ overrides: { pushed, waiting }, isLocal }: Exchange): string {
  if (waiting > 0)
    return `${count(waiting, "named override is", "named overrides are")} kept for the next sync.`;
  return pushed > 0 ? describeSent(count(pushed, "named override"), isLocal) : "";
}

function headline({ consent, pushed, error, isLocal }: Exchange): string {
  if (error && consent)
    return `error: ${error.message}\n  ${error.hint} The counts are kept for the next sync.`;
  if (error) return `warning: ${error.message}`;
  if (consent === undefined) return 'Counts stay on this machine. Canaries need them: "thymus sync --share".';
  if (!consent) return "Counts stay on this machine.";
  return pushed.length > 0 ? describeSent("counts", isLocal) : "There are no new counts.";
}
