import type { Endpoint } from '../../lib/models/endpoint';
import type { Store } from '../../lib/store/store';
import type { Workers } from '../../workers/start-workers';
import { type OwnCode, workflowBundle } from '../../workers/workflow-bundle';
import { connectEndpoint } from '../settings/endpoints';
import { findFfmpeg } from '../settings/find-ffmpeg';
import { bundlesFolder } from '../settings/launch-record';
import type { Settings } from '../settings/settings';
import { type TemporalTarget, temporalTarget } from './temporal-target';

/** The queues that one process is to serve. */
export interface WorkerQueues {
  /** A workflow queue for each list of own methods. */
  workflows: OwnCode[][];
  media: boolean;
  endpoints: Endpoint[];
  metrics?: string;
}

/** Installs and starts what the queues need, and returns the function that starts their workers. */
export async function prepareWorkers(
  settings: Settings,
  queues: WorkerQueues,
): Promise<{ target: TemporalTarget; endpoints: Endpoint[]; serve(store: Store): Promise<Workers> }> {
  const distinct = [
    ...new Map(queues.endpoints.map((endpoint) => [`${endpoint.name} ${endpoint.key}`, endpoint])).values(),
  ];
  const [target, endpoints, media, bundles, { startWorkers }] = await Promise.all([
    temporalTarget(settings),
    Promise.all(distinct.map(connectEndpoint)),
    queues.media ? findFfmpeg(settings) : undefined,
    Promise.all(queues.workflows.map((own) => workflowBundle(own, bundlesFolder(settings.home)))),
    import('../../workers/start-workers.js'),
  ]);
  const { connection, namespace } = target;
  return {
    target,
    endpoints,
    serve: (store) =>
      startWorkers({ store, connection, namespace, bundles, media, endpoints, metrics: queues.metrics }),
  };
}
