import { messageOf, QuestionFailure } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import { type EmbedStep, MISSING, type Steps } from '../lib/core/steps';
import type { Vector } from '../lib/core/tools';
import { type CallContext, charge } from '../lib/models/call-context';
import type { LocalEmbedder } from '../lib/models/local-embedder';
import type { ModelCaller } from '../lib/models/model-caller';
import { type Reply, stepUsage, vectorText } from '../lib/models/reply';
import type { ReplyCache } from '../lib/models/reply-cache';
import { type EmbedRequest, embedRequests, estimateTokens } from '../lib/models/request';
import { similaritiesOf } from '../lib/models/stored-similarities';
import type { StepContext } from './as-activity';
import type { ModelDeps } from './call-step';
import { loadMedia, MediaMissing, offlineMiss, spending } from './spending';

const TEXTS_PER_REQUEST = 64;

export type EmbedDeps = ModelDeps & { openEmbedder?: () => Promise<LocalEmbedder> };

/** Gets each input's vector into the reply cache. The method gets their keys there as handles, or their similarities. */
export function embedStep(deps: EmbedDeps, step: EmbedStep, stepContext: StepContext): ReturnType<Steps['embed']> {
  const { workerDeps, endpoint, caller, openEmbedder } = deps;
  const { gate } = stepContext;
  const requests = embedRequests(step);
  return workerDeps.replyCaches.using(step, async (cache) => {
    const missing = (): EmbedRequest[] => [
      ...new Map(requests.filter(({ key }) => !cache.replies.has(key)).map((each) => [each.key, each])).values(),
    ];
    const [first] = missing();
    let bought = 0;
    if (first) {
      if (!(caller ?? openEmbedder) || gate.control.offline) {
        throw await gate.raise({ reason: offlineMiss(endpoint.name, step, first) });
      }
      try {
        bought = await spending(workerDeps, step, stepContext, cache, async (context) => {
          const wanted = missing();
          await (caller ? embedOnServer(caller, context, cache, wanted) : embedHere(deps, context, cache, wanted));
          return wanted.length;
        });
      } catch (error) {
        if (error instanceof MediaMissing) return MISSING;
        throw error;
      }
    }
    gate.meter.addCacheHits(step, requests.length - bought);
    await gate.meter.flush();
    const used = new Map(requests.map(({ key }) => [key, cache.replies.get(key) as Reply]));
    const embeddings = requests.map(({ key }) => used.get(key) as Reply);
    return {
      ...(step.queries === undefined
        ? { vectors: requests.map(({ key }) => key as Vector) }
        : { vectors: [], similarities: similaritiesOf(embeddings, step.queries) }),
      bill: stepUsage(step.model, used, gate.control.prices[step.model]),
    };
  });
}

async function embedOnServer(
  caller: ModelCaller,
  context: CallContext,
  cache: ReplyCache,
  requests: EmbedRequest[],
): Promise<void> {
  if (requests.some(({ footage }) => footage.length > 0)) {
    throw new QuestionFailure('method error', 'The embedder takes text only. Check tools.given.frameEmbeddings.');
  }
  for (let at = 0; at < requests.length; at += TEXTS_PER_REQUEST) {
    const part = requests.slice(at, at + TEXTS_PER_REQUEST);
    const texts = part.map(({ prompt }) => prompt);
    const replies = await caller.call(context, {
      tokens: part.reduce((sum, request) => sum + estimateTokens(request), 0),
      prepare: async () => (timeoutMs) => caller.client.embed(texts, timeoutMs),
    });
    for (const [index, { key }] of part.entries()) cache.add(key, replies[index] as Reply);
  }
}

async function embedHere(
  deps: EmbedDeps,
  context: CallContext,
  cache: ReplyCache,
  requests: EmbedRequest[],
): Promise<void> {
  const { workerDeps, endpoint, openEmbedder } = deps;
  const { limiter } = workerDeps.board.quota(endpoint.key);
  const embedder = await (openEmbedder as () => Promise<LocalEmbedder>)().catch((error: unknown) => {
    throw new InputError(messageOf(error));
  });
  // A step has texts or frames. Its texts go together, since batches take under half the time.
  const frames = requests.filter(({ footage }) => footage.length > 0);
  for (const part of frames.length > 0 ? frames.map((frame) => [frame]) : [requests]) {
    const [picture] = await loadMedia(workerDeps.store, part[0]?.footage ?? []);
    await limiter.turn(context);
    const startedAt = performance.now();
    const embedding = picture
      ? Promise.all([embedder.embedImage(picture)])
      : embedder.embedTexts(part.map(({ prompt }) => prompt));
    const vectors = await embedding.finally(() => limiter.release());
    const ms = Math.round((performance.now() - startedAt) / part.length);
    const served = endpoint.identity.id;
    const replies = vectors.map((vector) => ({ text: vectorText(vector), input: 0, output: 0, ms, served }));
    for (const [index, { key }] of part.entries()) cache.add(key, replies[index] as Reply);
    charge(context, replies);
  }
}
