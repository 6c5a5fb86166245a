import jStat from "jstat";

/** Belief about a rate. Judgements are made on these, never on bare rates. */
export interface Beta {
  alpha: number;
  beta: number;
}

export interface Interval {
  mean: number;
  low: number;
  high: number;
}

/** Returns the belief about a rate after these outcomes, from a uniform prior. */
export function posterior(successes: number, failures: number): Beta {
  return { alpha: 1 + successes, beta: 1 + failures };
}

export function meanOf({ alpha, beta }: Beta): number {
  return alpha / (alpha + beta);
}

/** Returns the belief that the rate is under `limit`. */
export function beliefBelow({ alpha, beta }: Beta, limit: number): number {
  return jStat.beta.cdf(limit, alpha, beta);
}

/** Returns the logarithm of the density at `rate`, which does not underflow however many trials there were. */
export function logDensity({ alpha, beta }: Beta, rate: number): number {
  return (alpha - 1) * Math.log(rate) + (beta - 1) * Math.log1p(-rate) - jStat.betaln(alpha, beta);
}

export function quantile({ alpha, beta }: Beta, probability: number): number {
  return jStat.beta.inv(probability, alpha, beta);
}

/** Returns the mean and the equal-tailed interval that holds 95% of the belief. */
export function credibleInterval(belief: Beta): Interval {
  const mass = 0.95;
  return {
    mean: meanOf(belief),
    low: quantile(belief, (1 - mass) / 2),
    high: quantile(belief, (1 + mass) / 2),
  };
}

/** Returns the belief that rate `a` exceeds `b` by more than `margin`, averaged over even quantiles of `b`. */
export function beliefAbove(a: Beta, b: Beta, margin = 0): number {
  const steps = 200;
  let total = 0;
  for (let step = 0; step < steps; step++)
    total += 1 - beliefBelow(a, quantile(b, (step + 0.5) / steps) + margin);
  return total / steps;
}
