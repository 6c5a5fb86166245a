/** What a person can do about the hook's stops: let one through, and say which were right. */
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { NamedOverride } from "../../core/evidence/named-overrides.ts";
import { isStop } from "../../core/policy/verdict.ts";
import { refOf, stemOf } from "../../core/records/control-key.ts";
import type { Clone } from "../../machine/clone.ts";
import {
  appendLine,
  asksEnded,
  isFlagged,
  readLog,
  wasLetThrough,
  type FlaggedLine,
  type LabelLine,
} from "../../machine/log.ts";
import { queueNamedOverride, rulesToName } from "../../machine/named-overrides.ts";
import { saveOverride } from "../../machine/overrides.ts";

/** Throws unless the event is a stop that can be overridden. */
export function requireOverridable({ id, decision, matches }: FlaggedLine): void {
  if (!isStop(decision)) {
    throw new ThymusError(`${id} was not stopped.`, "Give the id at the end of a denial.");
  }
  const locked = matches.find((match) => match.locked && match.enforced && match.decision !== "warn");
  if (!locked) return;
  throw new ThymusError(
    `${locked.control}/${locked.rule} is locked, so it admits no override.`,
    decision === "ask"
      ? 'Approve it at the agent\'s prompt, or send the agent the message "thymus allow".'
      : `If the rule is at fault, "thymus capture ${id}" records a false block, and a pull request changes it.`,
  );
}

/** Grants an override for a stop, and returns its expiry. It is logged first, so none takes effect without a record. */
export function grantOverride(
  clone: Clone,
  event: FlaggedLine,
  now: Instant,
  forMs: number,
  named?: Pick<NamedOverride, "person" | "reason">,
): Instant {
  requireOverridable(event);
  const expires = now + forMs;
  if (named) {
    const stops = event.matches.filter(({ enforced, decision }) => enforced && decision !== "warn");
    const rules = rulesToName(stops.map((match) => ({ ...match, key: match.control })));
    queueNamedOverride(clone, { ...named, event: event.id, time: now, how: "override", rules });
  }
  appendLine(clone, { kind: "override", time: now, event: event.id, expires });
  saveOverride(clone, event.fingerprint, { event: event.id, expires });
  return expires;
}

/** Lists the stops that nobody has labelled, oldest first. Those that a shadow would have made count too. */
export function unlabelledStops(clone: Clone): FlaggedLine[] {
  const lines = readLog(clone, '"evt-');
  const labelled = new Set([
    ...asksEnded(lines, "refused"),
    ...lines.flatMap((line) => (line.kind === "label" ? [line.event] : [])),
  ]);
  return lines
    .filter(isFlagged)
    .filter((line) => !labelled.has(line.id) && !wasLetThrough(line))
    .filter(({ matches }) => matches.some(({ decision }) => decision !== "warn"));
}

/** Finds the ids of the stops that a person overrode. */
export function overriddenStops(clone: Clone): Set<string> {
  return new Set(
    readLog(clone, '"override"').flatMap((line) => (line.kind === "override" ? [line.event] : [])),
  );
}

/** Tells whether an event matched `name`: a policy's id or key, with `/rule` to narrow it to one rule. */
export function isStoppedBy({ matches }: FlaggedLine, name: string): boolean {
  return matches.some(({ control, rule }) =>
    [control, stemOf(refOf(control))].some((each) => name === each || name === `${each}/${rule}`),
  );
}

export function labelStops(
  clone: Clone,
  events: FlaggedLine[],
  label: LabelLine["label"],
  now: Instant,
): void {
  for (const { id } of events) appendLine(clone, { kind: "label", time: now, event: id, label });
}
