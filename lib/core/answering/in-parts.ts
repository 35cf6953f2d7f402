import { QuestionFailure } from '../failure';

// Temporal takes 2 MiB in one payload and 4 MB in all the commands of one workflow task.
const MAX_STEP_BYTES = 1_500_000;
const PART_BYTES = 300_000;
const PART_ITEMS = 256;
const PARTS_AT_ONCE = 4;

const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

/**
 * Does `work` on parts of `items` that each fit in a step beside `common`, and keeps the results in order. `shareOf`
 * tells how much of a step an item fills by what it computes or returns, where that may be more than by its size.
 */
export async function inParts<Item, Done>(
  items: Item[],
  common: unknown,
  work: (part: Item[]) => Promise<Done[]>,
  shareOf: (item: Item) => number = () => 0,
): Promise<Done[]> {
  const commonBytes = bytesOf(common);
  if (items.length === 0) return [];
  const isLight = items.length <= PART_ITEMS && items.reduce((sum, item) => sum + shareOf(item), 0) <= 1;
  if (isLight && commonBytes + bytesOf(items) <= PART_BYTES) return work(items);

  const parts: Item[][] = [];
  let partBytes = Infinity;
  let partShare = 0;
  let largest = 0;
  for (const item of items) {
    const bytes = bytesOf(item);
    const share = shareOf(item);
    if (partBytes + bytes > PART_BYTES || partShare + share > 1 || parts.at(-1)?.length === PART_ITEMS) {
      parts.push([]);
      partBytes = 0;
      partShare = 0;
    }
    parts.at(-1)?.push(item);
    partBytes += bytes;
    partShare += share;
    largest = Math.max(largest, commonBytes + partBytes);
  }
  if (largest > MAX_STEP_BYTES) {
    throw new QuestionFailure('too long', `A prompt has ${largest} bytes, and the limit is ${MAX_STEP_BYTES}.`);
  }

  const atOnce = largest > 2 * PART_BYTES ? 1 : PARTS_AT_ONCE;
  const done: Done[][] = [];
  for (let at = 0; at < parts.length; at += atOnce) {
    done.push(...(await Promise.all(parts.slice(at, at + atOnce).map(work))));
  }
  return done.flat();
}
