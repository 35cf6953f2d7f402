import { setImmediate } from 'node:timers/promises';
import { answerSample } from '../../lib/core/answering/answer-sample';
import type { Stages } from '../../lib/core/answering/create-tools';
import { type Failure, messageOf } from '../../lib/core/failure';
import type { Sample } from '../../lib/core/sample';
import type { Steps } from '../../lib/core/steps';
import type { GuardedMethod } from '../prepare/evaluate-method';

/** Runs a user's method on one sample, and gives the failure that a run would, if any. */
export async function dryAnswerOfOwn(
  method: GuardedMethod,
  sample: Sample,
  steps: Steps,
  stages: Stages,
): Promise<Failure | undefined> {
  // A stopped method leaves rejected promises behind, and Node would end the process for the first.
  let unawaited: Failure | undefined;
  const onRejection = (error: unknown): void => {
    unawaited ??= { cause: 'method error', message: messageOf(error) };
  };
  process.on('unhandledRejection', onRejection);
  try {
    const { outcome } = await answerSample(method, sample, resting(steps, method), stages);
    // Node reports rejections only between two turns of its loop.
    await setImmediate();
    return outcome.failure ?? unawaited;
  } finally {
    process.off('unhandledRejection', onRejection);
  }
}

/** Dry steps work in this thread, so the guard has to hear where each begins and ends. */
function resting(steps: Steps, method: GuardedMethod): Steps {
  const entries = Object.entries(steps).map(([name, take]) => [
    name,
    (step: unknown): Promise<unknown> => {
      method.rest();
      return take(step).finally(method.rest);
    },
  ]);
  return Object.fromEntries(entries) as Steps;
}
