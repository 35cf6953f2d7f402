import { ApplicationFailure } from '@temporalio/workflow';
import type { Pause } from '../lib/core/control';

/** The data that a step attached to an error of the given type, however Temporal has wrapped it. */
export function failureDetail<T>(error: unknown, type: 'RunPaused' | 'QuestionFailure'): T | undefined {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof ApplicationFailure && cause.type === type) return cause.details?.[0] as T;
  }
  return undefined;
}

export function pauseOf(error: unknown): Pause | undefined {
  return failureDetail<Pause>(error, 'RunPaused');
}
