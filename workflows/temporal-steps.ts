import { type ActivityOptions, CancellationScope, scheduleActivity, setCurrentDetails } from '@temporalio/workflow';
import type { Stages } from '../lib/core/answering/create-tools';
import type { Control } from '../lib/core/control';
import { type Failure, QuestionFailure } from '../lib/core/failure';
import type { Origin, Steps } from '../lib/core/steps';
import { asText } from './as-text';
import { failureDetail } from './pause-of';

const STEP_OPTIONS: ActivityOptions = {
  // A step may wait hours for its turn at a quota. Its heartbeat is what shows a dead worker.
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '10 s',
  // Only faults of our own machines get here, and a retry buys nothing that is stored, so there is no last attempt.
  retry: { initialInterval: '500 ms', maximumInterval: '10 s' },
};

/**
 * Steps as activities, each on the queue of the model or program that it needs. `interrupt` hears of what is no fault
 * of the question, such as a pause. That step never returns, or a method could catch its error and answer without it.
 */
export function temporalSteps(
  queues: Control['queues'],
  interrupt: (error: unknown) => void,
): { steps: Steps; isIdle(): boolean } {
  let pending = 0;

  async function take<T>(name: keyof Steps, step: Origin, taskQueue: string | undefined, summary: string): Promise<T> {
    setCurrentDetails(`Stage: ${asText(step.stage)}`);
    pending++;
    try {
      return await scheduleActivity<T>(name, [step], { ...STEP_OPTIONS, taskQueue, summary: asText(summary) });
    } catch (error) {
      const failure = failureDetail<Failure>(error, 'QuestionFailure');
      if (failure) throw new QuestionFailure(failure.cause, failure.message);
      interrupt(error);
      return await new Promise<never>(() => {});
    } finally {
      pending--;
    }
  }

  const { media, models } = queues;
  const steps: Steps = {
    probe: (step) => take('probe', step, media, step.stage),
    extract: (step) => take('extract', step, media, `${step.stage} frames`),
    call: (step) => take('call', step, models[step.model], step.stage),
    embed: (step) => take('embed', step, models[step.model], step.stage),
    cluster: (step) => take('cluster', step, models[step.model], step.stage),
    nearest: (step) => take('nearest', step, models[step.model], step.stage),
  };
  return { steps, isIdle: () => pending === 0 };
}

/** A cancellation scope follows its code across awaits, so it can carry the stage's name. */
export function scopedStages(): Stages {
  const names = new WeakMap<CancellationScope, string>();
  return {
    current: () => names.get(CancellationScope.current()),
    within(name, work) {
      const scope = new CancellationScope();
      names.set(scope, name);
      return scope.run(work);
    },
  };
}
