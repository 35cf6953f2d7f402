import { isCancellation, setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { answerSample } from '../lib/core/answering/answer-sample';
import type { Pause } from '../lib/core/control';
import { messageOf } from '../lib/core/failure';
import type { Variant } from '../lib/core/manifest';
import type { Method } from '../lib/core/method';
import type { Detail, Outcome } from '../lib/core/outcome';
import { letterOf } from '../lib/core/question';
import { STATE_ATTRIBUTE } from '../lib/core/run-steps';
import type { SampleRef } from '../lib/core/sample';
import { asText } from './as-text';
import { neverHanging } from './never-hanging';
import { pauseOf } from './pause-of';
import { runSteps } from './run-steps';
import { scopedStages, temporalSteps } from './temporal-steps';

/** `answer` is for people who read the result in the Temporal UI. An interrupted sample is started again later. */
export type SampleEnd = { answer: string; outcome: Outcome } | { interrupted: Pause };

export type SampleWorkflow = (ref: SampleRef) => Promise<SampleEnd>;

export function createSampleWorkflow(methodOf: (variant: Variant) => Method): SampleWorkflow {
  async function answer(ref: SampleRef): Promise<SampleEnd> {
    const { sample, queues } = await runSteps.loadSample(ref);
    const { outcome, detail } = await new Promise<{ outcome: Outcome; detail: Detail }>((resolve, interrupt) => {
      const { steps, isIdle } = temporalSteps(queues, interrupt);
      const method = neverHanging(methodOf(sample.variant), isIdle);
      answerSample(method, sample, steps, scopedStages()).then(resolve, interrupt);
    });
    await runSteps.saveDetail(ref, detail);

    const { prediction, failure } = outcome;
    const answer =
      prediction === null
        ? `none (${failure?.cause})`
        : `${letterOf(prediction)}: ${sample.question.choices[prediction]}`;
    setCurrentDetails(`Answer: ${asText(answer, 1000)}`);
    return { answer, outcome };
  }

  return async function question(ref) {
    const end = await answer(ref).catch((error: unknown): SampleEnd => {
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
