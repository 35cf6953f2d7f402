import type { Result } from '../../lib/core/failure';
import type { LetterScores } from '../../lib/core/tools';
import { sumOf } from './statistics';

/** Below this, the model set out to write something else, such as its thoughts, and the letters' order means nothing. */
const LEAST_PROBABILITY = 0.01;
/** Some servers give -9999 for a very unlikely token, which would outweigh all that it is averaged with. */
const WIDEST_GAP = 20;

/** Each letter's log-probability, less the likeliest one's. A letter that the server did not list takes its lowest value. */
export function repliedLetters({ value, failure }: Result<LetterScores>): Result<number[]> {
  if (failure) return { failure };
  if (sumOf(value.scores.map((score) => Math.exp(score ?? -Infinity))) < LEAST_PROBABILITY) {
    const message = 'The reply does not begin with a letter. If the model reasons first, turn that off.';
    return { failure: { cause: 'unparsed', message } };
  }
  const logs = value.scores.map((score) => score ?? value.lowest);
  const highest = Math.max(...logs);
  return { value: logs.map((log) => Math.max(log - highest, -WIDEST_GAP)) };
}
