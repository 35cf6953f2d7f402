/** Ready-made captions of one video, in time order. */
export interface CaptionTrack {
  texts: string[];
  /** Either one caption every `1 / rate` seconds from 0, or each caption's own start in seconds. */
  timing: { rate: number } | { starts: number[]; end: number };
}

export function trackEnd({ texts, timing }: CaptionTrack): number {
  return 'rate' in timing ? texts.length / timing.rate : timing.end;
}

/** The caption in force at a time: the last that starts at or before it, else the first. */
export function captionAt({ texts, timing }: CaptionTrack, time: number): string {
  // Times are sums of floats, so one that should fall on a boundary may fall just short of it.
  const nudged = time + 1e-6;
  const index = 'rate' in timing ? Math.floor(nudged * timing.rate) : lastAtOrBefore(timing.starts, nudged);
  return texts[Math.max(0, Math.min(index, texts.length - 1))] ?? '';
}

function lastAtOrBefore(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? Infinity) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
