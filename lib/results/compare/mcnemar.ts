import binomialCdf from '@stdlib/stats-base-dists-binomial-cdf';

/** The two-sided p-value of McNemar's exact test, from how many questions only one side, or only the other, got right. */
export function mcnemar(onlyA: number, onlyB: number): number {
  return onlyA === onlyB ? 1 : Math.min(1, 2 * binomialCdf(Math.min(onlyA, onlyB), onlyA + onlyB, 0.5));
}
