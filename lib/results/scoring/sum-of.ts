export function sumOf<T>(items: Iterable<T>, termOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += termOf(item);
  return sum;
}

/** Null where there is nothing to average. */
export function meanOf<T>(items: readonly T[], termOf: (item: T) => number): number | null {
  return items.length > 0 ? sumOf(items, termOf) / items.length : null;
}
