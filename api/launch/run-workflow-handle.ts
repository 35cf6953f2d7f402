import { join } from 'node:path';
import { Client, Connection, type WorkflowExecutionDescription, WorkflowNotFoundError } from '@temporalio/client';
import type { Control } from '../../lib/core/control';
import { messageOf } from '../../lib/core/failure';
import type { Manifest } from '../../lib/core/manifest';
import {
  RUN_ATTRIBUTE,
  type RunInput,
  SEARCH_ATTRIBUTES,
  STATE_ATTRIBUTE,
  WAKE_SIGNAL,
} from '../../lib/core/run-steps';
import { digest, digestOf } from '../../lib/store/digest';
import { identityHash } from '../prepare/identity';
import type { Settings } from '../settings/settings';
import type { TemporalTarget } from './temporal-target';

const DEADLINE_MS = 15_000;

/** The run's name, where no other store can have a run of that name on the same Temporal. */
export function runWorkflowId(name: string, { home, store }: Settings, { isLocal }: TemporalTarget): string {
  return isLocal && store === join(home, 'store') ? name : `${name}@${digest(store).slice(0, 6)}`;
}

const layoutOf = (manifest: Manifest, { queues, count }: Control): string =>
  digestOf([identityHash(manifest), queues, count]);

/** A run's workflow, which holds only work in flight: it can always be started again from the store. */
export class RunWorkflowHandle {
  private constructor(
    private readonly connection: Connection,
    private readonly client: Client,
    private readonly name: string,
    private readonly id: string,
  ) {}

  static async connect(target: TemporalTarget, name: string, id: string): Promise<RunWorkflowHandle> {
    const connection = await Connection.connect(target.connection).catch((error: unknown) => {
      const remedy = target.isLocal
        ? 'Try "vidqa down", then the same command.'
        : 'Check TEMPORAL_ADDRESS and the cluster.';
      throw new Error(`Temporal at ${target.connection.address} does not answer (${messageOf(error)}). ${remedy}`);
    });
    return new RunWorkflowHandle(connection, new Client({ connection, namespace: target.namespace }), name, id);
  }

  /** Ends a workflow that has other code, queues or --limit, or that is left from a deleted namesake. */
  async endIfOutdated(manifest: Manifest, control: Control): Promise<void> {
    const running = await this.running();
    if (running && running.memo?.layout !== layoutOf(manifest, control))
      await this.terminate('Started again with other settings');
  }

  /** Wakes the running workflow, or starts one. */
  async startOrWake(manifest: Manifest, control: Control): Promise<void> {
    const searchable = await this.isSearchable();
    await this.timely(() =>
      this.client.workflow.signalWithStart('run', {
        workflowId: this.id,
        taskQueue: control.queues.workflow,
        args: [{ run: this.name, searchable } satisfies RunInput],
        signal: WAKE_SIGNAL,
        signalArgs: [],
        memo: { layout: layoutOf(manifest, control) },
        searchAttributes: searchable ? { [RUN_ATTRIBUTE]: [this.name], [STATE_ATTRIBUTE]: ['running'] } : undefined,
      }),
    );
  }

  async running(): Promise<WorkflowExecutionDescription | undefined> {
    const description = await this.unlessGone(() => this.client.workflow.getHandle(this.id).describe());
    return description?.status.name === 'RUNNING' ? description : undefined;
  }

  async wake(): Promise<void> {
    await this.unlessGone(() => this.client.workflow.getHandle(this.id).signal(WAKE_SIGNAL));
  }

  /** Its children end with it. */
  async terminate(reason: string): Promise<void> {
    await this.unlessGone(() => this.client.workflow.getHandle(this.id).terminate(reason));
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** A start that names an unregistered search attribute fails. A query that names one fails too, and harms nothing. */
  private isSearchable(): Promise<boolean> {
    const query = SEARCH_ATTRIBUTES.map((attribute) => `${attribute} = ''`).join(' AND ');
    return this.timely(() => this.client.workflow.count(query)).then(
      () => true,
      () => false,
    );
  }

  private unlessGone<T>(call: () => Promise<T>): Promise<T | undefined> {
    return this.timely(call).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    });
  }

  private timely<T>(call: () => Promise<T>): Promise<T> {
    return this.connection.withDeadline(Date.now() + DEADLINE_MS, call);
  }
}
