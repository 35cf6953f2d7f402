import { meanOf, sumOf } from '../../lib/core/statistics';
import { bestIndex } from '../shared/lists';

export type Normalize = 'l1' | 'softmax' | 'none';
export type Pooling = 'max' | 'mean' | 'vote';

export function normalized(scores: number[], how: Normalize): number[] {
  if (how === 'none') return scores;
  const top = Math.max(...scores);
  const weights = how === 'softmax' ? scores.map((score) => Math.exp(score - top)) : scores;
  const total = sumOf(weights.map(Math.abs));
  return weights.map((weight) => (total > 0 ? weight / total : 0));
}

/** One score per real choice, from rows whose last column is "No Answer". */
export function poolScores(rows: number[][], how: Pooling): number[] {
  const real = rows.map((row) => row.slice(0, -1));
  const votes = real.map(bestIndex);
  return (real[0] ?? []).map((_, choice) => {
    if (how === 'vote') return votes.filter((vote) => vote === choice).length;
    const column = real.map((row) => row[choice] ?? 0);
    return how === 'max' ? Math.max(...column) : meanOf(column);
  });
}
