import type { Pause } from '../lib/core/control';
import { hasEnded, type RunStatus, readRunState, runStatus } from '../lib/results/run-status';
import { readRunResults } from '../lib/results/stored/run-results';
import { runningTarget } from './launch/temporal-target';
import type { Place } from './settings/settings';
import { withRun } from './settings/with-run';

/** Stops a run's spending on every worker within about a second. It stays paused until `resume`. */
export function pause(name: string, place: Place = {}): Promise<RunStatus> {
  return stop(name, place, { reason: 'It was paused with "vidqa pause".' });
}

/** Pauses a run and ends its workflows. Its results stay, and `resume` starts it again from them. */
export function cancel(name: string, place: Place = {}): Promise<RunStatus> {
  return stop(name, place, { reason: 'It was cancelled with "vidqa cancel".', cancelled: true });
}

function stop(name: string, place: Place, why: Pause): Promise<RunStatus> {
  return withRun(name, place, async ({ run, settings }) => {
    const results = await readRunResults(run);
    const { epoch, workflowId } = results.control;
    if (!hasEnded(results)) {
      // Workers read this record, so it stops the spending even while Temporal is down.
      if (!(await run.pause(epoch).get())?.cancelled) await run.pause(epoch).put(why);
      const target = await runningTarget(settings);
      if (target && workflowId) {
        const { RunWorkflowHandle } = await import('./launch/run-workflow-handle.js');
        await RunWorkflowHandle.connect(target, name, workflowId)
          .then((workflow) =>
            (why.cancelled ? workflow.terminate(why.reason) : workflow.wake()).finally(() => workflow.close()),
          )
          .catch((error: Error) =>
            settings.notify(`Warning: the spending has stopped, but Temporal was not told: ${error.message}`),
          );
      }
    }
    return runStatus(results, await readRunState(run, results));
  });
}
