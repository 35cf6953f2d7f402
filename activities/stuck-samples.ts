import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { methodErrorOutcome } from '../lib/core/outcome';
import type { EndedSample } from '../lib/core/run-steps';

/** One or two failed workflow tasks may be a busy machine's doing. */
const ATTEMPTS = 3;

/**
 * Ends the calling workflow's children whose code fails outside any `catch`, as by a rejected promise that nothing
 * awaits. Temporal would retry them for ever, and only a client can see why.
 */
export async function endStuckSamples(): Promise<EndedSample[]> {
  const { client, info } = Context.current();
  const parent = await client.workflow.getHandle(info.workflowExecution?.workflowId ?? '').describe();

  async function endIfStuck(workflowId: string): Promise<EndedSample[]> {
    const child = client.workflow.getHandle(workflowId);
    if (((await child.describe()).raw.pendingWorkflowTask?.attempt ?? 0) < ATTEMPTS) return [];
    const events = (await child.fetchHistory()).events ?? [];
    const fault = events.findLast(
      (event) => event.workflowTaskFailedEventAttributes,
    )?.workflowTaskFailedEventAttributes;
    const [input] = events[0]?.workflowExecutionStartedEventAttributes?.input?.payloads ?? [];
    if (!fault?.failure?.message || !input?.data) return [];
    const ref = JSON.parse(Buffer.from(input.data).toString()) as EndedSample['ref'];
    await child.terminate('Its method cannot go on');
    return [{ ref, outcome: methodErrorOutcome(fault.failure.cause?.stackTrace || fault.failure.message, ref.round) }];
  }

  const children = (parent.raw.pendingChildren ?? []).flatMap(({ workflowId }) => workflowId ?? []);
  // A child may end, or not have started, while it is looked at.
  return (await pMap(children, (id) => endIfStuck(id).catch(() => []), { concurrency: 8 })).flat();
}
