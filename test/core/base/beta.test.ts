import { expect, it } from "vitest";
import {
  beliefAbove,
  beliefBelow,
  credibleInterval,
  posterior,
  quantile,
} from "../../../app/core/base/beta.ts";

// Exact (Clopper-Pearson) 95% limits for x of n are quantiles of Beta(x, n - x + 1) and Beta(x + 1, n - x).
it.each([
  [1, 10, 0.0025, 0.445],
  [5, 10, 0.1871, 0.8129],
  [10, 100, 0.049, 0.1762],
  [81, 263, 0.2527, 0.3676],
])("gives the tabulated exact binomial limits for %i of %i", (x, n, low, high) => {
  expect(quantile({ alpha: x, beta: n - x + 1 }, 0.025)).toBeCloseTo(low, 4);
  expect(quantile({ alpha: x + 1, beta: n - x }, 0.975)).toBeCloseTo(high, 4);
});

it.each([0, 3, 1_500, 1_000_000])("matches the closed form after %i trials with no event", (n) => {
  expect(beliefBelow(posterior(0, n), 0.002)).toBeCloseTo(1 - 0.998 ** (n + 1), 6);
  expect(credibleInterval(posterior(0, n)).high / (1 - 0.025 ** (1 / (n + 1)))).toBeCloseTo(1, 5);
});

it("compares two rates", () => {
  // The integral of 2x times (2x - x²) over the unit interval.
  expect(beliefAbove(posterior(1, 0), posterior(0, 1))).toBeCloseTo(5 / 6, 3);
  expect(beliefAbove(posterior(0, 0), posterior(0, 0), 0.5)).toBeCloseTo(1 / 8, 3);
});
