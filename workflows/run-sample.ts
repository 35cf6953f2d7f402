import { ApplicationFailure, executeChild, isCancellation, sleep, workflowInfo } from '@temporalio/workflow';
import { methodErrorOutcome } from '../lib/core/outcome';
import { type PendingSample, RUN_ATTRIBUTE, STATE_ATTRIBUTE, VARIANT_ATTRIBUTE } from '../lib/core/run-steps';
import { sampleWorkflowId } from '../lib/core/sample';
import { asText } from './as-text';
import type { SampleEnd, SampleWorkflow } from './sample-workflow';

/** Runs a sample's workflow to its end. Undefined means that it had none of its own. */
export async function runSample(sample: PendingSample, searchable: boolean): Promise<SampleEnd | undefined> {
  const { id, variantName, title, ...ref } = sample;
  try {
    return await executeChild<SampleWorkflow>('question', {
      workflowId: sampleWorkflowId(workflowInfo().workflowId, variantName, id),
      args: [ref],
      staticSummary: asText(title),
      searchAttributes: searchable
        ? { [RUN_ATTRIBUTE]: [ref.run], [VARIANT_ATTRIBUTE]: [variantName], [STATE_ATTRIBUTE]: ['running'] }
        : undefined,
    });
  } catch (error) {
    const { cause } = error as Error;
    if (cause instanceof ApplicationFailure) return methodError(cause.stack || cause.message, ref.round);
    if (/exceeds? (size )?limit/i.test(String(cause))) return methodError(String(cause), ref.round);
    if (isCancellation(error) && !cause) throw error;
    // It was ended from outside, or its namesake under an earlier run workflow is still being ended.
    await sleep('1 s');
    return undefined;
  }
}

function methodError(message: string, round: number): SampleEnd {
  return { answer: 'none', outcome: methodErrorOutcome(message, round) };
}
