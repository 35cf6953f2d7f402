import { messageOf, QuestionFailure } from '../lib/core/failure';
import type { CallStep, ClusterStep, EmbedStep, NearestStep, Origin, Steps } from '../lib/core/steps';
import { Buyer } from '../lib/models/buyer';
import type { Endpoint } from '../lib/models/endpoint';
import type { Workplace } from '../lib/models/fleet/workplace';
import type { LocalEmbedder } from '../lib/models/local-embedder';
import type { Reply } from '../lib/models/reply';
import { asActivity, type Shift } from './as-activity';
import { BatchCounter } from './batch-counter';
import { callStep, IN_BATCH } from './call-step';
import { type EmbedDesk, embedStep } from './embed-step';

type VectorMaths = typeof import('../lib/models/stored-vectors');

export interface ModelActivities {
  activities: Pick<Steps, 'call' | 'embed' | 'cluster' | 'nearest'>;
  slowestReplyMs(): number;
  close(): Promise<void>;
}

/** The steps of one model's queue. Its URL and key come from `endpoint`, never from a step. */
export function modelActivities(workplace: Workplace, endpoint: Endpoint): ModelActivities {
  const { server, embedderCache, identity, key, name } = endpoint;
  const buyer = server && new Buyer(endpoint, server, workplace);
  const batches = server && new BatchCounter(workplace, endpoint, server);
  let embedder: Promise<LocalEmbedder> | undefined;
  const openEmbedder = (cache: string): Promise<LocalEmbedder> => {
    embedder ??= import('../lib/models/local-embedder.js').then((local) => local.openLocalEmbedder(identity.id, cache));
    return embedder.catch((error: unknown) => {
      embedder = undefined;
      throw error;
    });
  };
  const desk: EmbedDesk = {
    workplace,
    endpoint,
    buyer,
    batches,
    openEmbedder: embedderCache ? () => openEmbedder(embedderCache) : undefined,
  };
  workplace.board.quota(key);

  function activity<Step extends Origin & { model: string }, Done>(
    work: (step: Step, shift: Shift) => Promise<Done>,
  ): (step: Step) => Promise<Done> {
    return asActivity(workplace, (step: Step, shift) => {
      if (step.model === key) return work(step, shift);
      throw new QuestionFailure('method error', `A step for another model reached the queue of ${name}.`);
    });
  }

  function onVectors<Step extends ClusterStep | NearestStep, Done>(
    pick: (maths: VectorMaths) => (step: Step, replies: ReadonlyMap<string, Reply>) => Done,
  ): (step: Step) => Promise<Done> {
    return activity(async (step: Step) => {
      // The clustering libraries are slow to load, and most runs need none.
      const compute = pick(await import('../lib/models/stored-vectors.js'));
      return workplace.journals.using(step, async ({ replies }) => {
        try {
          return compute(step, replies);
        } catch (error) {
          throw new QuestionFailure('method error', messageOf(error));
        }
      });
    });
  }

  const call = activity((step: CallStep, shift) => callStep(desk, step, shift));

  return {
    activities: {
      async call(step) {
        const done = await call(step);
        if (done === IN_BATCH) throw batches?.comeBackLater(step.run);
        return done;
      },
      embed: activity((step: EmbedStep, shift) => embedStep(desk, step, shift)),
      cluster: onVectors(({ clusterStored }) => clusterStored),
      nearest: onVectors(({ nearestStored }) => nearestStored),
    },
    slowestReplyMs: () => buyer?.patience.slowestMs ?? 0,
    close: async () => void (await Promise.all([buyer?.client.close(), batches?.close()])),
  };
}
