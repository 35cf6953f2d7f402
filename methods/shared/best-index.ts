/** The index of the highest value, the first on a tie. Nulls are skipped. */
export function bestIndex(values: readonly (number | null)[]): number {
  let best = 0;
  for (const [index, value] of values.entries()) {
    if (value !== null && value > (values[best] ?? -Infinity)) best = index;
  }
  return best;
}
