import { expect, test } from "vitest";
import { seededRandom } from "../../../app/core/base/random.ts";
import { DAY_MS, dayOf } from "../../../app/core/base/time.ts";

test("a day is the date of the ISO form, at any time of any year that has four digits", () => {
  const random = seededRandom("days");
  const [first, last] = [Date.parse("0000-01-01"), Date.parse("9999-12-31")];
  for (let n = 0; n < 2000; n++) {
    const midnight = first + DAY_MS * (1 + Math.floor((random() * (last - first)) / DAY_MS));
    for (const time of [midnight - 1, midnight, midnight + Math.floor(random() * DAY_MS)])
      expect(dayOf(time)).toBe(new Date(time).toISOString().slice(0, 10));
  }
});

test("what is no time has no day", () => {
  expect(() => dayOf(NaN)).toThrow(RangeError);
});
