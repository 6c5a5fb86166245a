import { ThymusError } from "../base/errors.ts";
import { DAY_MS, dayOf, type Instant } from "../base/time.ts";

/** Both ends are inclusive. */
export interface Period {
  since: Instant | undefined;
  at: Instant;
}

const MOMENT = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d{1,3})?)?(Z|[+-]\d\d:\d\d))?$/;

/** Parses `--at` and `--since`. A day is in UTC, and lies whole inside the period, as far as it has gone. */
export function parsePeriod(given: { at?: string; since?: string }, now: Instant): Period {
  const end = given.at === undefined ? undefined : parseMoment("--at", given.at);
  if (end && end.first > now)
    throw new ThymusError(
      `--at ${given.at} has not come yet.`,
      `Give ${dayOf(now)}, which is today in UTC, or earlier.`,
    );
  const at = Math.min(end?.last ?? now, now);
  const since = given.since === undefined ? undefined : parseMoment("--since", given.since).first;
  if (since !== undefined && since > at)
    throw new ThymusError(
      `--since ${given.since} is after the period's end.`,
      `Give ${dayOf(at)} or earlier.`,
    );
  return { since, at };
}

function parseMoment(option: string, text: string): { first: Instant; last: Instant } {
  const [, day = "", time] = MOMENT.exec(text) ?? [];
  const [midnight, first] = [Date.parse(day), Date.parse(text)];
  // JavaScript reads the 30th of February as a day in March.
  if (Number.isNaN(midnight + first) || dayOf(midnight) !== day) {
    throw new ThymusError(
      `${option} "${text}" is not a date.`,
      "Write a day, as in 2026-08-10, or a time with its zone, as in 2026-08-10T14:30Z.",
    );
  }
  return { first, last: time === undefined ? first + DAY_MS - 1 : first };
}

export function isWithin({ since = -Infinity, at }: Period, time: Instant): boolean {
  return since <= time && time <= at;
}
