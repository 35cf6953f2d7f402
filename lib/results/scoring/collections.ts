/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sumOf<T>(items: Iterable<T>, termOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += termOf(item);
  return sum;
}

/** Null where there is nothing to average. */
export function meanOf<T>(items: readonly T[], termOf: (item: T) => number): number | null {
  return items.length > 0 ? sumOf(items, termOf) / items.length : null;
}
