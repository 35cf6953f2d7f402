import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import pMap from 'p-map';
import {
  type QueuedLaunch,
  RUN_ATTRIBUTE,
  type RunInput,
  SEARCH_ATTRIBUTES,
  STATE_ATTRIBUTE,
  WAKE_SIGNAL,
} from '../../lib/core/run-steps';
import { unlessGone } from '../../workers/coordinator-client';

/** `temporal.api.enums.v1.TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY`. */
const ACTIVITY_QUEUE = 2;

/** A run's workflows, which hold only work in flight: they can always be started again from the store. */
export class RunWorkflowHandle {
  constructor(
    private readonly client: Client,
    private readonly id: string,
  ) {}

  /** Starts the workflow of a launch, in place of all that earlier ones have left open. */
  async start({ run, epoch, queues }: QueuedLaunch): Promise<void> {
    const [searchable] = await Promise.all([this.isSearchable(), this.terminate('Its run was started again')]);
    await unlessGone(this.client, () =>
      this.client.workflow.start('run', {
        workflowId: this.id,
        taskQueue: queues.workflow,
        args: [{ run, epoch, queues, searchable } satisfies RunInput],
        workflowIdConflictPolicy: 'TERMINATE_EXISTING',
        searchAttributes: searchable ? { [RUN_ATTRIBUTE]: [run], [STATE_ATTRIBUTE]: ['running'] } : undefined,
      }),
    );
  }

  async running(): Promise<WorkflowExecutionDescription | undefined> {
    const description = await unlessGone(this.client, () => this.client.workflow.getHandle(this.id).describe());
    return description?.status.name === 'RUNNING' ? description : undefined;
  }

  /** Resolves when the workflow has closed, or can no longer be followed. The wait costs no action. */
  async closed(signal: AbortSignal): Promise<void> {
    await this.client.withAbortSignal(signal, () => this.client.workflow.getHandle(this.id).result()).catch(() => {});
  }

  wake(): Promise<void> {
    return unlessGone(this.client, () => this.client.workflow.getHandle(this.id).signal(WAKE_SIGNAL));
  }

  /** Its questions and batches outlive it by design, so they are found by their ids and ended one by one. */
  async terminate(reason: string): Promise<void> {
    const { client, id } = this;
    const end = (workflowId: string): Promise<unknown> =>
      unlessGone(client, () => client.workflow.getHandle(workflowId).terminate(reason));
    await end(id);
    const open: string[] = [];
    const query = `WorkflowId STARTS_WITH '${id}/' AND ExecutionStatus = 'Running'`;
    await unlessGone(client, async () => {
      // Some databases ignore letter case in that query.
      for await (const { workflowId } of client.workflow.list({ query }))
        if (workflowId.startsWith(id)) open.push(workflowId);
    });
    await pMap(open, end, { concurrency: 16 });
  }

  /** Whether steps wait on a queue, or nobody has polled it lately. */
  async isBacklogged(name: string): Promise<boolean> {
    const { client } = this;
    const request = {
      namespace: client.options.namespace,
      taskQueue: { name },
      taskQueueType: ACTIVITY_QUEUE,
      reportStats: true,
    };
    const queue = await unlessGone(client, () => client.workflowService.describeTaskQueue(request));
    return !queue?.pollers.length || Number(queue.stats?.approximateBacklogCount) > 0;
  }

  /** A start that names an unregistered search attribute fails. A query that names one fails too, and harms nothing. */
  private isSearchable(): Promise<boolean> {
    const query = SEARCH_ATTRIBUTES.map((attribute) => `${attribute} = ''`).join(' AND ');
    return unlessGone(this.client, () => this.client.workflow.count(query)).then(Boolean, () => false);
  }
}
