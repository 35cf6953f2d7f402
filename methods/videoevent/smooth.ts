export type Edges = 'shrink' | 'full';

/**
 * A centred moving average, one value per clip. Unscored clips are left out of each average. A clip has no value where
 * its window holds no score or, with `full`, does not fit in the video.
 */
export function smooth(scores: readonly (number | null)[], window: number, edges: Edges): (number | null)[] {
  const sums = runningTotals(scores.map((score) => score ?? 0));
  const counts = runningTotals(scores.map((score) => (score === null ? 0 : 1)));
  const half = Math.floor(window / 2);
  const wholeOnly = edges === 'full' && scores.length >= 2 * window;
  return scores.map((_, clip) => {
    const from = clip - half;
    const to = wholeOnly ? from + window : clip + half + 1;
    if (wholeOnly && (from < 0 || to > scores.length)) return null;
    const within = (totals: number[]): number =>
      (totals[Math.min(to, scores.length)] ?? 0) - (totals[Math.max(from, 0)] ?? 0);
    return within(counts) > 0 ? within(sums) / within(counts) : null;
  });
}

function runningTotals(values: number[]): number[] {
  let total = 0;
  return [0, ...values].map((value) => {
    total += value;
    return total;
  });
}
