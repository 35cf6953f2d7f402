import type { FailureCause, Result } from '../core/failure';
import { letterOf } from '../core/question';
import { parseReply } from '../core/replies/parse-reply';
import { stripReasoning } from '../core/replies/plain-text';
import type { CallStep, CallValue } from '../core/steps';
import type { LetterScores, PromptItem } from '../core/tools';
import { isRefusal, type Reply } from './reply';
import type { ModelRequest, RequestMaker } from './request';

const ATTEMPTS_PER_ROUND = 3;
const QUOTED_LENGTH = 160;

/**
 * Yields the requests that one item takes, is given each one's reply, and returns the item's result. `retry` opens a
 * further round of attempts; the earlier ones are then read from the store.
 */
export function* attempts(
  step: CallStep,
  item: PromptItem,
  requestFor: RequestMaker,
): Generator<ModelRequest, Result<CallValue>, Reply> {
  for (let attempt = 0; ; ) {
    const result = readReply(yield requestFor(item, attempt), step);
    if (!result.failure) return result;
    const endsRound = result.failure.cause === 'refused';
    attempt += endsRound ? ATTEMPTS_PER_ROUND - (attempt % ATTEMPTS_PER_ROUND) : 1;
    if (attempt >= ATTEMPTS_PER_ROUND * (step.round + 1)) return result;
  }
}

function readReply(reply: Reply, { reply: wanted, letters, maxTokens }: CallStep): Result<CallValue> {
  const failed = (cause: FailureCause, what: string, quoted = reply.text): Result<CallValue> => ({
    failure: { cause, message: `${what}: ${JSON.stringify(quoted.slice(0, QUOTED_LENGTH))}` },
  });
  if (isRefusal(reply)) return failed('refused', 'The model refused', reply.refusal);
  if (letters) return { value: letterScores(reply.top ?? [], letters) };

  const cut = reply.finish === 'length';
  const value = wanted ? parseReply(reply.text, wanted.format, wanted.choices, cut) : stripReasoning(reply.text);
  if (value && (wanted || !cut || maxTokens)) return { value };
  if (cut) return failed('truncated', 'The reply reached its length limit before its answer');
  return failed('unparsed', wanted ? 'The reply is not in the format asked for' : 'The reply is empty');
}

/** A letter may be listed both with and without a space. Their probabilities add up. */
function letterScores(top: NonNullable<Reply['top']>, letters: number): LetterScores {
  const scores = Array.from({ length: letters }, (_, index) => {
    const values = top.filter(([token]) => token.replace(/^[\s▁Ġ]+/, '') === letterOf(index)).map(([, value]) => value);
    const highest = Math.max(...values);
    return values.length ? highest + Math.log(values.reduce((sum, value) => sum + Math.exp(value - highest), 0)) : null;
  });
  return { scores, lowest: Math.min(...top.map(([, value]) => value)) };
}
