import type { Pause } from '../lib/core/control';
import { type RunStatus, readRunState, runStatus } from '../lib/results/run-status';
import { hasEnded, readRunResults } from '../lib/results/stored/run-results';
import { withClient } from './launch/temporal-target';
import type { Place } from './settings/settings';
import { withRun } from './settings/with-run';

/** Stops a run's spending on every worker within 10 s. It stays paused until `resume`. */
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
      if (!(await run.pause(epoch).get())?.cancelled) await run.pause(epoch).put(why);
      await withClient(settings, async (client) => {
        const { announceStoreChange } = await import('../workers/coordinator-client.js');
        const { RunWorkflowHandle } = await import('./launch/run-workflow-handle.js');
        const workflow = new RunWorkflowHandle(client, workflowId ?? name);
        await Promise.all([
          announceStoreChange(client),
          why.cancelled ? workflow.terminate(why.reason) : workflow.wake(),
        ]);
      }).catch((error: Error) =>
        settings.notify(
          `Warning: the run's driver will find the pause in the store, but Temporal was not told: ${error.message}`,
        ),
      );
    }
    return runStatus(results, await readRunState(run, results));
  });
}
