export function sumOf(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function meanOf(values: readonly number[]): number {
  return sumOf(values) / values.length;
}

/** Each value's distance from the mean, in standard deviations. Equal values are all 0, whatever rounding makes of their mean. */
export function standardised(values: readonly number[], leastDeviation = 0): number[] {
  if (values.every((value) => value === values[0])) return values.map(() => 0);
  const mean = meanOf(values);
  const deviation = Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)));
  return values.map((value) => (value - mean) / Math.max(deviation, leastDeviation));
}
