// Where in a video a method looks: on a grid of clips, or at evenly spaced frames.
import type { Span } from '../../lib/core/question';

/** A remainder under this share of a clip joins the last clip: a video of 180.03 s has 180 one-second clips. */
const SLIVER = 0.1;

/** Cuts a span into clips of `seconds`; at least one. The last ends where the span does. */
export function clipGrid({ start, end }: Span, seconds: number): Span[] {
  const count = Math.max(1, Math.ceil((end - start) / seconds - SLIVER));
  // Whole microseconds, so that grids of different steps name the same instant by the same number.
  const edge = (index: number): number => Math.round((start + index * seconds) * 1e6) / 1e6;
  return Array.from({ length: count }, (_, index) => ({
    start: edge(index),
    end: index === count - 1 ? end : edge(index + 1),
  }));
}

/** The middles of `count` equal parts of a span. */
export function frameTimes({ start, end }: Span, count: number): number[] {
  return Array.from({ length: count }, (_, index) => start + ((index + 0.5) / count) * (end - start));
}
