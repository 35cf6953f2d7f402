import { setMaxListeners } from 'node:events';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { RunPaused } from '../lib/core/control';
import { messageOf, QuestionFailure } from '../lib/core/failure';
import type { StepLaunch } from '../lib/core/run-steps';
import type { RunGate } from '../lib/models/lease/run-gate';
import type { WorkerDeps } from '../lib/models/lease/worker-deps';
import { isStoreFull } from '../lib/store/store';

/** Inside the workflows' time-out of 20 s. Most steps end before their first heartbeat, and so cost Temporal none. */
const HEARTBEAT_MS = 14_000;

/** What a step's work is handed. `stop` aborts when the run pauses or the worker shuts down; the work may abort it too. */
export interface StepContext {
  launch: StepLaunch;
  gate: RunGate;
  stop: AbortController;
}

export type Activity<Step, Done> = (step: Step, launch: StepLaunch) => Promise<Done>;

/** Makes a step's work an activity: it heartbeats, stops when its run pauses, and tells Temporal what not to retry. */
export function asActivity<Step, Done>(
  worker: WorkerDeps,
  work: (step: Step, stepContext: StepContext) => Promise<Done>,
): Activity<Step, Done> {
  return async (step, launch) => {
    const context = Context.current();
    const { cancellationSignal } = context;
    const gate = worker.gate(launch.run);
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    cancellationSignal.addEventListener('abort', () => stop.abort(cancellationSignal.reason));
    const heartbeats = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    let leave: (() => void) | undefined;
    try {
      leave = await gate.admit(launch.epoch, stop);
      return await work(step, { launch, gate, stop });
    } catch (thrown) {
      const isOwnCause = !stop.signal.aborted || thrown instanceof RunPaused || isStoreFull(thrown);
      const error = await gate.pauseIfLasting(isOwnCause ? thrown : stop.signal.reason);
      if (error instanceof RunPaused) throw ApplicationFailure.nonRetryable(error.message, error.name, error.pause);
      if (error instanceof QuestionFailure)
        throw ApplicationFailure.nonRetryable(error.message, error.name, error.failure);
      if (!cancellationSignal.aborted) gate.report(`A step is being retried: ${messageOf(error)}`);
      throw error;
    } finally {
      leave?.();
      clearInterval(heartbeats);
    }
  };
}
