/** The sum of some numbers, or of one number for each item. */
export function sumOf(values: Iterable<number>): number;
export function sumOf<T>(items: Iterable<T>, termOf: (item: T) => number): number;
export function sumOf<T>(items: Iterable<T>, termOf: (item: T) => number = Number): number {
  let sum = 0;
  for (const item of items) sum += termOf(item);
  return sum;
}

export function meanOf(values: readonly number[]): number {
  return sumOf(values) / values.length;
}

/** For a list that may be empty: null where there is nothing to average. */
export function meanOrNull(values: readonly number[]): number | null {
  return values.length > 0 ? meanOf(values) : null;
}

/**
 * Each value's z-score: its distance from the mean in standard deviations, where the deviation is taken to be at least
 * `leastDeviation`. Equal values all get 0, even if rounding puts their mean slightly off.
 */
export function standardised(values: readonly number[], leastDeviation = 0): number[] {
  if (values.every((value) => value === values[0])) return values.map(() => 0);
  const mean = meanOf(values);
  const deviation = Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)));
  return values.map((value) => (value - mean) / Math.max(deviation, leastDeviation));
}
