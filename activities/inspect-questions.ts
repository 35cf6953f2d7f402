import { Context } from '@temporalio/activity';
import {
  ApplicationFailure,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from '@temporalio/client';
import pMap from 'p-map';
import type { SampleFate } from '../lib/core/run-steps';

export async function inspectQuestions(workflowIds: string[]): Promise<Record<string, SampleFate>> {
  const { client } = Context.current();
  const fates = await pMap(workflowIds, (id) => fateOf(client.workflow.getHandle(id)).catch(asFate), {
    concurrency: 8,
  });
  return Object.fromEntries(workflowIds.flatMap((id, index) => (fates[index] ? [[id, fates[index]]] : [])));
}

export async function terminateQuestion(workflowId: string): Promise<void> {
  await Context.current().client.workflow.getHandle(workflowId).terminate('Its run was started again').catch(asFate);
}

/**
 * Undefined while the workflow goes on. It is terminated if its code fails outside any `catch`, as by a rejected promise
 * that nothing awaits: Temporal would retry that for ever, and only a client can see why.
 */
async function fateOf(question: WorkflowHandle): Promise<SampleFate | undefined> {
  const { status, raw } = await question.describe();
  if (status.name !== 'RUNNING') return question.result();
  if ((raw.pendingWorkflowTask?.attempt ?? 0) < 2) return undefined;
  const events = (await question.fetchHistory()).events ?? [];
  const last = events.findLast(
    (event) => event.workflowTaskFailedEventAttributes ?? event.workflowTaskCompletedEventAttributes,
  );
  const failure = last?.workflowTaskFailedEventAttributes?.failure;
  // A task that ran out of time once may be a busy machine's doing.
  if (!failure?.message || (/timed out/.test(failure.message) && raw.pendingWorkflowTask?.attempt === 2))
    return undefined;
  await question.terminate('Its method cannot go on');
  return { broke: failure.cause?.stackTrace || failure.message };
}

function asFate(error: Error): SampleFate {
  if (!(error instanceof WorkflowFailedError || error instanceof WorkflowNotFoundError)) throw error;
  const { cause = error } = error as { cause?: Error };
  return cause instanceof ApplicationFailure ? { broke: cause.stack || cause.message } : { lost: cause.message };
}
