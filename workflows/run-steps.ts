import { proxyLocalActivities } from '@temporalio/workflow';
import type { RunSteps } from '../lib/core/run-steps';

/** Local activities, because an ordinary one costs about as much as forty model calls. */
export const runSteps = proxyLocalActivities<RunSteps>({
  // Longer than the store's own time-outs, which give the better message.
  startToCloseTimeout: '2 minutes',
  // A store that is down is waited for. Past the threshold, the wait is a timer and holds no workflow task.
  retry: { initialInterval: '500 ms', maximumInterval: '30 s' },
  localRetryThreshold: '3 s',
});
