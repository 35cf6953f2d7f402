import { type ActivityOptions, ApplicationFailure, proxyLocalActivities } from '@temporalio/workflow';
import type { Pause } from '../lib/core/control';
import type { RunSteps } from '../lib/core/run-steps';

/** Local activities, because an ordinary one costs about as much as forty model calls. */
export const runSteps = proxyLocalActivities<RunSteps>({
  // Longer than the store's own time-outs, which give the better message.
  startToCloseTimeout: '2 minutes',
  // A store that is down is waited for. Past the threshold, the wait is a timer and holds no workflow task.
  retry: { initialInterval: '500 ms', maximumInterval: '30 s' },
  localRetryThreshold: '3 s',
});

/** For the activities on the queues of models and of ffmpeg. */
export const STEP_OPTIONS: ActivityOptions = {
  // A step may take hours under a low quota. Its heartbeat is what shows a dead worker.
  startToCloseTimeout: '30 days',
  // Temporal Cloud bills each heartbeat, so this is as long as a run can afford to wait after a worker's death.
  heartbeatTimeout: '20 s',
  // Only faults of our own machines get here, and a retry buys nothing that is stored, so there is no last attempt.
  retry: { initialInterval: '500 ms', maximumInterval: '5 s' },
};

/** The data that an activity attached to an error of the given type, however Temporal has wrapped it. */
export function failureDetail<T>(error: unknown, type: 'RunPaused' | 'QuestionFailure'): T | undefined {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof ApplicationFailure && cause.type === type) return cause.details?.[0] as T;
  }
  return undefined;
}

export const pauseOf = (error: unknown): Pause | undefined => failureDetail<Pause>(error, 'RunPaused');
