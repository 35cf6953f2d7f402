import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil } from '../../infra/wait-until';
import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import { type RunState, type RunStatus, readRunState, runStatus } from '../../lib/results/run-status';
import { readRunResults, runResultsReader } from '../../lib/results/stored/run-results';
import { addPause, INTERRUPTED, OWNER_GONE } from '../../lib/store/runs/pauses';
import type { Workers } from '../../workers/start-workers';
import { type Launch, workerQueuesOf } from './launch';
import type { RunWorkflowHandle } from './run-workflow-handle';
import { temporalTarget } from './temporal-target';

const LOOK_MS = 150;
const PROGRESS_MS = 1000;
const REVIVE_MS = 5000;
/** The workflow gets this long to write its last figures, for the Temporal UI. */
const LAST_WORD_MS = 3000;
/** The share of the time that reading and summing the results may take. */
const MOST_BUSY = 0.03;

export interface SuperviseOptions {
  /** Called about once a second. */
  onProgress?(status: RunStatus): void;
  /** Aborting it pauses the run. */
  signal?: AbortSignal;
  /** For a background worker: it leaves when another attempt has taken the run over. */
  epoch?: number;
}

/** Watches a run until it ends or pauses, and meanwhile starts again whatever it rests on that has died. */
export async function superviseRun(
  launch: Launch,
  workflow: RunWorkflowHandle,
  workers: Workers,
  supervision: SuperviseOptions,
): Promise<RunStatus> {
  const { run } = launch;
  const { onProgress, signal, epoch } = supervision;
  const read = runResultsReader(run);
  const gate = workers.workerDeps.gate(run.name);
  let results = await read();
  let state: RunState = { state: 'running', reason: null, waiting: [] };
  let [progressAt, reviveAt] = [0, Date.now() + REVIVE_MS];
  let reviving: Promise<void> | undefined;
  let trouble: string[] = [];
  let failure: unknown;
  workers.ended.catch((error: unknown) => {
    failure = error;
  });

  while (state.state === 'running' && !signal?.aborted && (epoch ?? results.control.epoch) === results.control.epoch) {
    if (failure) throw failure;
    const cpuBefore = performance.eventLoopUtilization();
    try {
      results = await read();
      state = await readRunState(run, results, gate.pause?.epoch === results.control.epoch ? gate.pause : undefined);
      // This process is the owner, and alive, even if the store was away for long enough to doubt it.
      if (state.reason === OWNER_GONE.reason && results.control.owner === workers.workerDeps.board.id)
        state = { state: 'running', reason: null, waiting: [] };
    } catch (error) {
      if (error instanceof InputError)
        return runStatus(results, { state: 'paused', reason: error.message, waiting: [] });
      state = { ...state, waiting: [`The store does not answer: ${messageOf(error) || error}`] };
    }
    if (state.state !== 'running') break;
    if (Date.now() >= progressAt) {
      progressAt = Date.now() + PROGRESS_MS;
      onProgress?.(runStatus(results, { ...state, waiting: [...state.waiting, ...trouble] }));
    }
    if (Date.now() >= reviveAt && !reviving) {
      reviving = revive(launch, workflow)
        .then(
          () => [],
          (error: unknown) => [`Temporal does not answer: ${messageOf(error)}`],
        )
        .then((found) => {
          [trouble, reviving, reviveAt] = [found, undefined, Date.now() + REVIVE_MS];
        });
    }
    const busyMs = performance.eventLoopUtilization(cpuBefore).active;
    await sleep(Math.min(PROGRESS_MS, Math.max(LOOK_MS, busyMs / MOST_BUSY)), undefined, { signal }).catch(() => {});
  }

  if (signal?.aborted && epoch === undefined) {
    await addPause(run, results.control, INTERRUPTED).catch(() => {});
    await gate.refresh().catch(() => {});
  }
  await Promise.race([lastWord(workflow, state), sleep(LAST_WORD_MS, undefined, { ref: false })]);
  await workers.stop();
  const last = await readRunResults(run).catch(() => results);
  const unstored = state.reason ? { reason: state.reason } : gate.pause;
  return runStatus(last, await readRunState(run, last, unstored).catch(() => ({ ...state, state: 'paused' })));
}

/** The local services may have been killed, and Temporal may have lost the workflow, or taken this process for dead. */
async function revive(launch: Launch, workflow: RunWorkflowHandle): Promise<void> {
  const { run, settings } = launch;
  await temporalTarget(settings);
  for (const endpoint of workerQueuesOf(launch).endpoints) await endpoint.start?.();
  const running = await workflow.running();
  if (running && running.memo?.paused !== OWNER_GONE.reason) return;
  const results = await readRunResults(run);
  const { state } = await readRunState(run, results);
  if (state === 'running') await workflow.startOrWake(results.manifest, results.control);
}

/** A task that is handed to a worker as it stops is lost until it times out, so the questions get to end first. */
async function lastWord(workflow: RunWorkflowHandle, { state }: RunState): Promise<void> {
  const isAtRest = async (): Promise<boolean> => {
    const running = await workflow.running();
    return !running || (state !== 'completed' && Boolean(running.memo?.paused) && !running.raw.pendingChildren?.length);
  };
  try {
    if (state !== 'completed') await workflow.wake();
    await waitUntil(isAtRest, LAST_WORD_MS);
  } catch {
    // The next attempt only starts more slowly.
  }
}
