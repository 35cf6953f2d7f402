import { type Client, WithStartWorkflowOperation, WorkflowNotFoundError } from '@temporalio/client';
import {
  type Lease,
  type LeaseRequest,
  type QuotaRequest,
  RENEW_UPDATE,
  STORE_CHANGED_SIGNAL,
} from '../lib/core/lease';
import { coordinatorName } from './queue-names';

const DEADLINE_MS = 8000;

export type QuotaInUse = Pick<QuotaRequest, 'sources' | 'learned'>;

/** Gives a call a deadline, and undefined where its workflow is not there. */
export function unlessGone<T>(client: Client, call: () => Promise<T>): Promise<T | undefined> {
  return client.withDeadline(Date.now() + DEADLINE_MS, call).catch((error: unknown) => {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  });
}

/** Has every worker read its runs' pauses and limits from the store again. */
export function announceStoreChange(client: Client): Promise<void> {
  return unlessGone(client, () => client.workflow.getHandle(coordinatorName()).signal(STORE_CHANGED_SIGNAL));
}

/** The limits under which workers are making calls now. */
export async function quotasInUse(client: Client): Promise<QuotaInUse[]> {
  const coordinator = await unlessGone(client, () => client.workflow.getHandle(coordinatorName()).describe());
  return (coordinator?.memo?.quotas as QuotaInUse[] | undefined) ?? [];
}

/** The function with which a worker renews its lease. It starts the coordinator workflow where none is running. */
export function leaseRequester(client: Client): (request: LeaseRequest) => Promise<Lease> {
  const name = coordinatorName();
  return (request) =>
    client.withDeadline(Date.now() + DEADLINE_MS, () =>
      client.workflow.executeUpdateWithStart<() => Promise<void>, Lease, [LeaseRequest]>(RENEW_UPDATE, {
        args: [request],
        startWorkflowOperation: new WithStartWorkflowOperation('coordinator', {
          workflowId: name,
          taskQueue: name,
          workflowIdConflictPolicy: 'USE_EXISTING',
          // If the worker that has the task dies, all the others wait this long.
          workflowTaskTimeout: '4 s',
          staticSummary: "Shares out quotas and budgets among vidqa's workers",
        }),
      }),
    );
}
