import { isCancellation, setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { answerSample } from '../lib/core/answering/answer-sample';
import { messageOf } from '../lib/core/failure';
import type { Variant } from '../lib/core/manifest';
import type { Method } from '../lib/core/method';
import type { Detail, Outcome } from '../lib/core/outcome';
import { letterOf } from '../lib/core/question';
import { type QueuedLaunch, type SampleEnd, STATE_ATTRIBUTE } from '../lib/core/run-steps';
import type { SampleRef } from '../lib/core/sample';
import { pauseOf, runSteps } from './activity-calls';
import { asText } from './as-text';
import { neverHanging } from './never-hanging';
import { scopedStages, temporalSteps } from './temporal-steps';

export type SampleWorkflow = (ref: SampleRef, launch: QueuedLaunch) => Promise<SampleEnd>;

export function createSampleWorkflow(methodOf: (variant: Variant) => Method): SampleWorkflow {
  async function answer(ref: SampleRef, { queues, ...launch }: QueuedLaunch): Promise<SampleEnd> {
    const sample = await runSteps.loadSample(launch, ref);
    const { outcome, detail } = await new Promise<{ outcome: Outcome; detail: Detail }>((resolve, interrupt) => {
      const { steps, isIdle } = temporalSteps(launch, queues, interrupt);
      const method = neverHanging(methodOf(sample.variant), isIdle);
      answerSample(method, sample, steps, scopedStages()).then(resolve, interrupt);
    });
    await runSteps.saveDetail(launch, ref, detail);

    const { prediction, failure } = outcome;
    const answer =
      prediction === null
        ? `none (${failure?.cause})`
        : `${letterOf(prediction)}: ${sample.question.choices[prediction]}`;
    setCurrentDetails(`Answer: ${asText(answer, 1000)}`);
    return { answer, outcome };
  }

  return async function question(ref, launch) {
    const end = await answer(ref, launch).catch((error: unknown): SampleEnd => {
      if (isCancellation(error)) throw error;
      return {
        interrupted: pauseOf(error) ?? { reason: `A step failed: ${messageOf((error as Error).cause ?? error)}` },
      };
    });
    if (workflowInfo().searchAttributes[STATE_ATTRIBUTE]) {
      upsertSearchAttributes({ [STATE_ATTRIBUTE]: ['outcome' in end ? end.outcome.state : 'interrupted'] });
    }
    return end;
  };
}
