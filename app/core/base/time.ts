/** Milliseconds since the epoch. */
export type Instant = number;

/** A UTC date, `YYYY-MM-DD`. Days compare rightly as strings. */
export type Day = string;

export const DAY_MS = 86_400_000;

export function dayOf(time: Instant): Day {
  // The first `toISOString` of a process loads the time zones, which the hook would pay for at every call.
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) throw new RangeError("Invalid time value");
  const digits = (number: number, length = 2): string => String(number).padStart(length, "0");
  return `${digits(date.getUTCFullYear(), 4)}-${digits(date.getUTCMonth() + 1)}-${digits(date.getUTCDate())}`;
}

/** Writes a time for a person, as in "2026-08-10 14:30 UTC". Text must be in ISO form, and in UTC. */
export function describeTime(time: Instant | string): string {
  const written = typeof time === "string" ? time : new Date(time).toISOString();
  return `${written.slice(0, 16).replace("T", " ")} UTC`;
}

export function addDays(day: Day, days: number): Day {
  return dayOf(Date.parse(day) + days * DAY_MS);
}

export function daysBetween(from: Day, to: Day): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

/** Tells whether a last day has passed. Dates are inclusive: it lapses when the next day begins. */
export function hasLapsed(lastDay: Day | undefined, now: Instant): boolean {
  return lastDay !== undefined && dayOf(now) > lastDay;
}

export function latestDay(days: readonly Day[]): Day | undefined {
  return days.toSorted().at(-1);
}
