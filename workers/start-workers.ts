import { setTimeout as sleep } from 'node:timers/promises';
import {
  DefaultLogger,
  NativeConnection,
  type NativeConnectionOptions,
  Runtime,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { mediaActivities } from '../activities/media-activities';
import { type ModelActivities, modelActivities } from '../activities/model-activities';
import { runActivities } from '../activities/run-activities';
import { messageOf } from '../lib/core/failure';
import type { FfmpegPrograms } from '../lib/media/programs';
import type { Endpoint } from '../lib/models/endpoint';
import { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { Store } from '../lib/store/store';
import { mediaQueue, modelQueue, workflowQueue } from './queue-names';

/** Calls in flight are paid for, so a worker that stops waits this long for them, or twice its slowest reply. */
const GRACE_MS = 10_000;

export interface WorkerPlan {
  store: Store;
  connection: NativeConnectionOptions;
  namespace: string;
  bundles: { hash: string; code: string }[];
  media?: FfmpegPrograms;
  endpoints: Endpoint[];
  /** `host:port` for Prometheus. */
  metrics?: string;
}

export interface Workers {
  workerDeps: WorkerDeps;
  /** Resolves after `stop`, and rejects if a worker fails. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

const COMMON: Partial<WorkerOptions> = {
  // Steps wait for their turns inside the worker, where runs take turns fairly, so it accepts them all.
  maxConcurrentActivityTaskExecutions: 2000,
  maxConcurrentActivityTaskPolls: 4,
  maxHeartbeatThrottleInterval: '2 s',
};

const WORKFLOWS: Partial<WorkerOptions> = {
  maxCachedWorkflows: 1500,
  maxConcurrentWorkflowTaskExecutions: 40,
  maxConcurrentWorkflowTaskPolls: 8,
  maxConcurrentLocalActivityExecutions: 200,
  // How long a killed worker's workflows wait for it before another may take them.
  stickyQueueScheduleToStartTimeout: '3 s',
};

let hasRuntime = false;

/** Serves the plan's queues in this process. */
export async function startWorkers(plan: WorkerPlan): Promise<Workers> {
  installRuntime(plan.metrics);
  const { store, namespace, bundles, media, endpoints } = plan;
  const workerDeps = new WorkerDeps(store);
  const queues = new Map<string, Partial<WorkerOptions>>();
  const models: ModelActivities[] = [];
  const closers: (() => Promise<void>)[] = [];
  const serve = (names: string[], { activities, close }: { activities: object; close(): Promise<void> }): void => {
    for (const name of names) queues.set(name, { activities });
    closers.push(close);
  };

  for (const { hash, code } of bundles) {
    const activities = runActivities(workerDeps);
    queues.set(workflowQueue(store.location, hash), {
      ...WORKFLOWS,
      workflowBundle: { code },
      activities,
      enableNonLocalActivities: false,
    });
  }
  if (media)
    serve(
      [true, false].map((local) => mediaQueue(store.location, local)),
      mediaActivities(workerDeps, media),
    );
  for (const endpoint of endpoints) {
    const queue = modelQueue(store.location, endpoint);
    if (queues.has(queue)) continue;
    const model = modelActivities(workerDeps, endpoint);
    models.push(model);
    serve([queue], model);
  }
  workerDeps.board.queues.push(...queues.keys());

  const connection = await NativeConnection.connect(plan.connection).catch((cause: unknown) => {
    const remedy = 'Check TEMPORAL_ADDRESS and the cluster.';
    throw new Error(`Temporal at ${plan.connection.address} does not answer (${messageOf(cause)}). ${remedy}`);
  });
  const workers = await Promise.all(
    [...queues].map(([taskQueue, options]) =>
      Worker.create({ ...COMMON, ...options, connection, namespace, taskQueue }),
    ),
  );
  const runs = workers.map((worker) => worker.run());
  const ended = Promise.all(runs).then(() => {});
  ended.catch(() => {});

  let stopped: Promise<void> | undefined;
  async function stop(): Promise<void> {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    const drained = Promise.allSettled(runs).then(() => connection.close());
    const graceMs = Math.max(GRACE_MS, ...models.map((model) => 2 * model.slowestReplyMs()));
    await Promise.race([drained, sleep(graceMs, undefined, { ref: false })]);
    await Promise.all([workerDeps.close(), ...closers.map((close) => close())]);
  }
  await workerDeps.open().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { workerDeps, ended, stop: () => (stopped ??= stop()) };
}

function installRuntime(metrics: string | undefined): void {
  if (hasRuntime) return;
  hasRuntime = true;
  // Faults that are waited out reach users through `status`. The SDK would print each one.
  const level = process.env.VIDQA_DEBUG ? 'INFO' : 'ERROR';
  Runtime.install({
    logger: new DefaultLogger(level, process.env.VIDQA_DEBUG ? undefined : () => {}),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: level, other: 'ERROR' }, forward: {} },
      ...(metrics && { metrics: { prometheus: { bindAddress: metrics } } }),
    },
  });
}
