import { setMaxListeners } from 'node:events';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { RunPaused } from '../lib/core/control';
import { messageOf, QuestionFailure } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import type { Origin } from '../lib/core/steps';
import type { RunGate } from '../lib/models/budget/run-gate';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import { OWNER_GONE } from '../lib/store/runs/pauses';

/** Well inside the workflows' 10 s. Most steps end before their first, and so cost Temporal none. */
const HEARTBEAT_MS = 3000;

/** What a step's work is handed. `stop` aborts when the run pauses or the worker shuts down; the work may abort it too. */
export interface StepContext {
  gate: RunGate;
  stop: AbortController;
}

/** Makes a step's work an activity: it heartbeats, stops when its run pauses, and tells Temporal what not to retry. */
export function asActivity<Step extends Origin, Done>(
  workerDeps: WorkerDeps,
  work: (step: Step, stepContext: StepContext) => Promise<Done>,
): (step: Step) => Promise<Done> {
  return async (step) => {
    const context = Context.current();
    const { cancellationSignal } = context;
    const gate = workerDeps.gate(step.run);
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    cancellationSignal.addEventListener('abort', () => stop.abort(cancellationSignal.reason));
    const heartbeats = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await gate.guard(stop, () => work(step, { gate, stop }));
    } catch (thrown) {
      let error = stop.signal.aborted && !(thrown instanceof RunPaused) ? stop.signal.reason : thrown;
      if (error instanceof InputError) error = await gate.raise({ reason: error.message });
      if (error instanceof RunPaused) {
        // An owner that was only silent comes back, so that pause is reported as over, which keeps it out of the store.
        const pause = error.message === OWNER_GONE.reason ? { ...error.pause, until: 0 } : error.pause;
        throw ApplicationFailure.nonRetryable(error.message, error.name, pause);
      }
      if (error instanceof QuestionFailure)
        throw ApplicationFailure.nonRetryable(error.message, error.name, error.failure);
      if (!cancellationSignal.aborted)
        workerDeps.board.report(step.run, `A step is being retried: ${messageOf(error)}`);
      throw error;
    } finally {
      clearInterval(heartbeats);
    }
  };
}
