import type { Control } from '../../lib/core/control';
import type { Role } from '../../lib/core/tools';
import { changeManualLimits } from '../../lib/models/quota/manual-limits';
import { hasEnded, type RunStatus, readRunState, runStatus } from '../../lib/results/run-status';
import { readRunResults } from '../../lib/results/stored/run-results';
import { keepReserve } from '../../lib/store/reserve';
import { addPause, INTERRUPTED } from '../../lib/store/runs/pauses';
import { limitsIn } from '../settings/endpoints';
import { detach } from './detach';
import { checkLaunch, controlOf, type Launch, workerQueuesOf } from './launch';
import { prepareWorkers } from './serve';
import type { SuperviseOptions } from './supervise-run';
import { workflowLink } from './temporal-target';

export interface ExecuteOptions extends SuperviseOptions {
  /** Return once the run is started, with its workers in the background. */
  detach?: boolean;
}

/** Starts or resumes a run whose records are in the store, and sees it to its end or to a pause. */
export async function executeRun(launch: Launch, options: ExecuteOptions): Promise<RunStatus> {
  const { run, settings } = launch;
  const previous = await run.control.get();
  const control = controlOf(launch, previous);
  const before = await readRunResults(run, control);
  if (hasEnded(before)) {
    // The workflow of an attempt with more questions may still be there, and must not go on under the new epoch.
    await run.pause(control.epoch).put({ reason: 'Its questions had ended.' });
    await run.control.put(control);
    return runStatus(before, await readRunState(run, before));
  }

  checkLaunch(launch, control.budget);
  const [{ target, endpoints, serve }, { RunWorkflowHandle, runWorkflowId }, { superviseRun }] = await Promise.all([
    prepareWorkers(settings, workerQueuesOf(launch)),
    import('./run-workflow-handle.js'),
    import('./supervise-run.js'),
  ]);
  for (const [role, letters] of Object.entries(launch.letters ?? {})) {
    const endpoint = endpoints.find(({ key }) => key === launch.endpoints[role as Role]?.key);
    if (endpoint) await (await import('./probe-logprobs.js')).probeLogprobs(run.store, endpoint, letters);
  }

  const workflowId = runWorkflowId(run.name, settings, target);
  const workflow = await RunWorkflowHandle.connect(target, run.name, workflowId);
  try {
    // Before any worker here can take its work.
    await workflow.endIfOutdated(launch.manifest, control);
    const placed = { ...control, workflowId, link: workflowLink(target, workflowId) };
    const begin = async (begun: Control): Promise<void> => {
      // A limit given now outranks one that `vidqa limits` set earlier.
      const cleared = Object.fromEntries(Object.keys(limitsIn(launch.launchOptions)).map((name) => [name, undefined]));
      if (Object.keys(cleared).length > 0) await changeManualLimits(run.store, Object.keys(begun.limits), cleared);
      if (options.signal?.aborted) await addPause(run, begun, INTERRUPTED);
      await Promise.all([run.control.put(begun), keepReserve(run.store)]);
      await workflow.startOrWake(launch.manifest, begun);
    };
    if (options.detach) {
      await begin(placed);
      await detach(launch, placed).catch(async (error: unknown) => {
        await addPause(run, placed, { reason: 'Its background worker did not start.' });
        throw error;
      });
      if (options.signal?.aborted) await addPause(run, placed, INTERRUPTED);
      const results = await readRunResults(run);
      return runStatus(results, await readRunState(run, results));
    }
    const workers = await serve(run.store);
    try {
      await begin({ ...placed, owner: workers.workerDeps.board.id });
      return await superviseRun(launch, workflow, workers, options);
    } finally {
      await workers.stop();
    }
  } finally {
    await workflow.close();
  }
}
