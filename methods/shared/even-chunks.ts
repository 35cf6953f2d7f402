/** Splits a list into `count` runs whose lengths differ by one at most; fewer where the list is shorter. */
export function evenChunks<T>(items: readonly T[], count: number): T[][] {
  const chunks = Math.min(count, items.length);
  const edge = (index: number): number => Math.ceil((index * items.length) / chunks);
  return Array.from({ length: chunks }, (_, index) => items.slice(edge(index), edge(index + 1)));
}
