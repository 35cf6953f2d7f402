/** The indices of an event's clips, ascending. */
export type Event = number[];

type Scores = readonly (number | null)[];

/** Far above the rounding error of a mean, and far below a gap between two averages that matters. */
const TOLERANCE = 1e-9;

export function meanScore(smoothed: Scores): number {
  const known = smoothed.filter((score) => score !== null);
  // Summing differences from one of the values keeps the mean of flat scores exact, however long the video.
  const base = known[0] ?? 0;
  return base + known.reduce((sum, score) => sum + (score - base), 0) / known.length;
}

/** Each maximal run of clips at or above the threshold. */
export function findEvents(smoothed: Scores, threshold: number): Event[] {
  const events: Event[] = [];
  for (const [clip, score] of smoothed.entries()) {
    if (score === null || score < threshold - TOLERANCE) continue;
    const last = events.at(-1);
    if (last?.at(-1) === clip - 1) last.push(clip);
    else events.push([clip]);
  }
  return events;
}

/** The `count` events with the highest peaks, the earlier on a tie, in time order. */
export function strongestEvents(events: Event[], smoothed: Scores, count: number): Event[] {
  return events
    .map((event, order) => ({
      event,
      order,
      peak: event.reduce((peak, clip) => Math.max(peak, smoothed[clip] ?? peak), -Infinity),
    }))
    .sort((a, b) => b.peak - a.peak)
    .slice(0, count)
    .sort((a, b) => a.order - b.order)
    .map(({ event }) => event);
}

/** Every `stride`-th clip, counted on across events. An event may be left empty. */
export function thinEvents(events: Event[], stride: number): Event[] {
  let seen = 0;
  return events.map((event) => event.filter(() => seen++ % stride === 0));
}

/** `count` of the clips, each from the middle of an equal part of the video. */
export function evenClips(clips: number, count: number): number[] {
  return Array.from({ length: count }, (_, part) => Math.floor(((part + 0.5) * clips) / count));
}
