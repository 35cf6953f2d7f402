// Picking from, splitting and numbering the lists that methods work on.
import type { Field } from '../../lib/core/reply-format';

/** The item at an index that the method's own logic guarantees. A miss is a bug, and fails the question. */
export function itemAt<T>(items: readonly T[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`There is no item ${index} among ${items.length}.`);
  return item;
}

/** The index of the highest value, the first on a tie. Nulls are skipped. */
export function bestIndex(values: readonly (number | null)[]): number {
  let best = 0;
  for (const [index, value] of values.entries()) {
    if (value !== null && value > (values[best] ?? -Infinity)) best = index;
  }
  return best;
}

/** Splits a list into `count` runs whose lengths differ by one at most; fewer where the list is shorter. */
export function evenChunks<T>(items: readonly T[], count: number): T[][] {
  const chunks = Math.min(count, items.length);
  const edge = (index: number): number => Math.ceil((index * items.length) / chunks);
  return Array.from({ length: chunks }, (_, index) => items.slice(edge(index), edge(index + 1)));
}

/** One line a text, numbered from 1. */
export function numberedLines(texts: readonly string[]): string {
  return texts.map((text, index) => `${index + 1}: ${text}`).join('\n');
}

/** A reply of the lines `1: ...` to `count: ...`, any of which may be missing. */
export function numberedFields<const F extends Field>(
  count: number,
  field: F,
): Record<string, F & { need: 'optional' }> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [index + 1, { ...field, need: 'optional' }]));
}
