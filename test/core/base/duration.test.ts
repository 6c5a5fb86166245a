import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDuration } from "../../../app/core/base/duration.ts";
import { ThymusError } from "../../../app/core/base/errors.ts";

const SECONDS = { s: 1, m: 60, h: 3_600, d: 86_400 };
const WEEK_MS = 7 * SECONDS.d * 1_000;

test("a whole number of a unit is that long", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 9_999 }),
      fc.constantFrom(...Object.keys(SECONDS)),
      (amount, unit) => {
        expect(parseDuration(`${amount}${unit}`, Infinity)).toBe(amount * SECONDS[unit] * 1_000);
      },
    ),
  );
});

test("any text is a length within the bound, or is refused with a hint", () => {
  const text = fc.oneof(fc.string({ unit: fc.constantFrom(..."0019.-e smhdwH"), maxLength: 5 }), fc.string());
  fc.assert(
    fc.property(text, (typed) => {
      let ms;
      try {
        ms = parseDuration(typed, WEEK_MS);
      } catch (thrown) {
        return thrown instanceof ThymusError;
      }
      return ms > 0 && ms <= WEEK_MS;
    }),
    { numRuns: 2_000 },
  );
});
