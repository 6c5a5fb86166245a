import { digestOf } from "../../core/base/digest.ts";

/** What the agent proposed and what the runner then did are separate entries. Values are digests. */
export type LedgerEvent =
  | { kind: "oracle"; episodes: string }
  | { kind: "proposal"; episode: string; action: string; response: string; rule: string }
  | { kind: "commit"; episode: string; by: string; carrier: string; stored: string };

/** Each entry's digest covers the one before, so no entry can be changed, dropped or moved unseen. */
export type LedgerEntry = LedgerEvent & { previous: string | null; digest: string };

export function append(ledger: LedgerEntry[], event: LedgerEvent): void {
  const linked = { ...event, previous: ledger.at(-1)?.digest ?? null };
  ledger.push({ ...linked, digest: digestOf(linked) });
}
