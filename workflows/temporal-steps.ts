import {
  CancellationScope,
  condition,
  defineSignal,
  scheduleActivity,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Stages } from '../lib/core/answering/create-tools';
import { type Failure, QuestionFailure } from '../lib/core/failure';
import { IN_BATCH, type LaunchRef, type Queues, WAKE_SIGNAL } from '../lib/core/run-steps';
import type { Origin, Steps } from '../lib/core/steps';
import { failureDetail, STEP_OPTIONS } from './activity-calls';
import { asText } from './as-text';

/** A batch workflow wakes the question. This is only for one that somebody has terminated. */
const LONGEST_BATCH_WAIT = '12 hours';

/**
 * Steps as activities, each on the queue of the model or program that it needs. `interrupt` hears of what is no fault
 * of the question, such as a pause. That step never returns, or a method could catch its error and answer without it.
 */
export function temporalSteps(
  launch: LaunchRef,
  { media, models, workflow }: Queues,
  interrupt: (error: unknown) => void,
): { steps: Steps; isIdle(): boolean } {
  const runWorkflow = { id: workflowInfo().parent?.workflowId, queue: workflow };
  let pending = 0;
  let wakings = 0;
  setHandler(defineSignal(WAKE_SIGNAL), () => void wakings++);

  async function take<T>(name: keyof Steps, step: Origin, taskQueue: string | undefined, calls = 1): Promise<T> {
    setCurrentDetails(`Stage: ${asText(step.stage)}`);
    const summary = asText(name === 'extract' ? `${step.stage} frames` : step.stage);
    // Steps wait in the task queue. With these, each stage of each run gets an equal number of calls from it.
    const fairnessKey = `${step.run.slice(-32)}/${step.stage}`.replace(/[^ -~]/g, '_').slice(0, 64);
    const options = { ...STEP_OPTIONS, taskQueue, summary, priority: { fairnessKey, fairnessWeight: 1 / calls } };
    pending++;
    try {
      for (;;) {
        const before = wakings;
        const done = await scheduleActivity<T | typeof IN_BATCH>(name, [step, { ...launch, runWorkflow }], options);
        if (done !== IN_BATCH) return done;
        await condition(() => wakings > before, LONGEST_BATCH_WAIT);
      }
    } catch (error) {
      const failure = failureDetail<Failure>(error, 'QuestionFailure');
      if (failure) throw new QuestionFailure(failure.cause, failure.message);
      interrupt(error);
      return await new Promise<never>(() => {});
    } finally {
      pending--;
    }
  }

  const steps: Steps = {
    probe: (step) => take('probe', step, media),
    extract: (step) => take('extract', step, media),
    call: (step) => take('call', step, models[step.model], step.items.length),
    embed: (step) => take('embed', step, models[step.model]),
    cluster: (step) => take('cluster', step, models[step.model]),
    nearest: (step) => take('nearest', step, models[step.model]),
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
