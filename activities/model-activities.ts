import { messageOf, QuestionFailure } from '../lib/core/failure';
import type { CallStep, ClusterStep, EmbedStep, NearestStep, Origin, Steps } from '../lib/core/steps';
import type { Endpoint } from '../lib/models/endpoint';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { LocalEmbedder } from '../lib/models/local-embedder';
import { ModelCaller } from '../lib/models/model-caller';
import type { Reply } from '../lib/models/reply';
import type { EmbedderFolders } from '../lib/models/transformers';
import { asActivity, type StepContext } from './as-activity';
import { BatchQueue } from './batch-queue';
import { callStep, IN_BATCH } from './call-step';
import { type EmbedDeps, embedStep } from './embed-step';

type VectorMaths = typeof import('../lib/models/stored-vectors');

export interface ModelActivities {
  activities: Pick<Steps, 'call' | 'embed' | 'cluster' | 'nearest'>;
  slowestReplyMs(): number;
  close(): Promise<void>;
}

/** The steps of one model's queue. Its URL and key come from `endpoint`, never from a step. */
export function modelActivities(workerDeps: WorkerDeps, endpoint: Endpoint): ModelActivities {
  const { server, embedderFolders, identity, key, name } = endpoint;
  const caller = server && new ModelCaller(endpoint, server, workerDeps);
  const batches = server && new BatchQueue(workerDeps, endpoint, server);
  let embedder: Promise<LocalEmbedder> | undefined;
  const openEmbedder = (folders: EmbedderFolders): Promise<LocalEmbedder> => {
    embedder ??= import('../lib/models/local-embedder.js').then((local) =>
      local.openLocalEmbedder(identity.id, folders),
    );
    return embedder.catch((error: unknown) => {
      embedder = undefined;
      throw error;
    });
  };
  const deps: EmbedDeps = {
    workerDeps,
    endpoint,
    caller,
    batches,
    openEmbedder: embedderFolders ? () => openEmbedder(embedderFolders) : undefined,
  };
  workerDeps.board.quota(key);

  function activity<Step extends Origin & { model: string }, Done>(
    work: (step: Step, stepContext: StepContext) => Promise<Done>,
  ): (step: Step) => Promise<Done> {
    return asActivity(workerDeps, (step: Step, stepContext) => {
      if (step.model === key) return work(step, stepContext);
      throw new QuestionFailure('method error', `A step for another model reached the queue of ${name}.`);
    });
  }

  function onVectors<Step extends ClusterStep | NearestStep, Done>(
    pick: (maths: VectorMaths) => (step: Step, replies: ReadonlyMap<string, Reply>) => Done,
  ): (step: Step) => Promise<Done> {
    return activity(async (step: Step) => {
      // The clustering libraries are slow to load, and most runs need none.
      const compute = pick(await import('../lib/models/stored-vectors.js'));
      return workerDeps.replyCaches.using(step, async ({ replies }) => {
        try {
          return compute(step, replies);
        } catch (error) {
          throw new QuestionFailure('method error', messageOf(error));
        }
      });
    });
  }

  const call = activity((step: CallStep, stepContext) => callStep(deps, step, stepContext));

  return {
    activities: {
      async call(step) {
        const done = await call(step);
        if (done === IN_BATCH) throw batches?.comeBackLater(step.run);
        return done;
      },
      embed: activity((step: EmbedStep, stepContext) => embedStep(deps, step, stepContext)),
      cluster: onVectors(({ clusterStored }) => clusterStored),
      nearest: onVectors(({ nearestStored }) => nearestStored),
    },
    slowestReplyMs: () => caller?.timeout.slowestMs ?? 0,
    close: async () => void (await Promise.all([caller?.client.close(), batches?.close()])),
  };
}
