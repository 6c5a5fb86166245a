/** The named overrides that this clone has yet to push. The hook loads this file. */
import { rmSync } from "node:fs";
import path from "node:path";
import { excerpt } from "../core/base/words.ts";
import { EVIDENCE_BRANCH } from "../core/evidence/evidence.ts";
import type { NamedOverride } from "../core/evidence/named-overrides.ts";
import { isTried, refOf } from "../core/records/control-key.ts";
import { redactText } from "../core/redaction/secrets.ts";
import type { Clone } from "./clone.ts";
import { listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";

const MAX_REASON_CHARS = 500;

export const queueOf = (clone: Clone): string => path.join(clone.folder, "named-overrides");

/** Says what is published of an act, which the person must hear before they choose it. */
export function describeNaming(act: string, person: string): string {
  return `${act} is recorded on the branch ${EVIDENCE_BRANCH} with your name (${person}), the rule, the time and your reason, but not the command.`;
}

/** Picks what is published of the rules behind a stop. A policy that is only being tried is nobody else's concern. */
export function rulesToName(
  matches: readonly { key: string; hash: string; rule: string }[],
): NamedOverride["rules"] {
  return matches.flatMap(({ key, hash, rule }) => (isTried(key) ? [] : { ref: refOf(key), hash, rule }));
}

export function queueNamedOverride(clone: Clone, override: NamedOverride): void {
  const { event, time, reason, rules } = override;
  if (rules.length === 0) return;
  saveStored<NamedOverride & Stored>(path.join(queueOf(clone), `${event}-${time}.json`), {
    ...override,
    reason: reason && excerpt(redactText(reason), MAX_REASON_CHARS),
  });
}

/** Loads the queue, by the names that `dequeueOverrides` takes. */
export function loadQueuedOverrides(clone: Clone): Map<string, NamedOverride> {
  const names = listFolder(queueOf(clone)).filter((name) => name.endsWith(".json"));
  return new Map(
    names.flatMap((name) => {
      const override = loadStored<NamedOverride & Stored>(path.join(queueOf(clone), name));
      return override ? [[name, override] as const] : [];
    }),
  );
}

export function dequeueOverrides(clone: Clone, names: Iterable<string>): void {
  for (const name of names) rmSync(path.join(queueOf(clone), name), { force: true });
}
