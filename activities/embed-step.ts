import { messageOf, QuestionFailure } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import { type EmbedStep, MISSING, type Steps } from '../lib/core/steps';
import type { Vector } from '../lib/core/tools';
import type { Buyer } from '../lib/models/buyer';
import type { Journal } from '../lib/models/journal';
import type { LocalEmbedder } from '../lib/models/local-embedder';
import { charge, type Order } from '../lib/models/order';
import { type Reply, vectorText } from '../lib/models/reply';
import { type EmbedRequest, embedRequests, estimateTokens } from '../lib/models/request';
import { stepBill } from '../lib/models/step-bill';
import type { Shift } from './as-activity';
import type { ModelDesk } from './call-step';
import { FootageMissing, loadFootage, offlineMiss, spending } from './spending';

const TEXTS_PER_REQUEST = 64;

export type EmbedDesk = ModelDesk & { openEmbedder?: () => Promise<LocalEmbedder> };

/** Gets each input's vector into the journal. Its key there is the method's handle on it. */
export function embedStep(desk: EmbedDesk, step: EmbedStep, shift: Shift): ReturnType<Steps['embed']> {
  const { workplace, endpoint, buyer, openEmbedder } = desk;
  const { gate } = shift;
  const requests = embedRequests(step);
  return workplace.journals.using(step, async (journal) => {
    const missing = (): EmbedRequest[] => [
      ...new Map(requests.filter(({ key }) => !journal.replies.has(key)).map((each) => [each.key, each])).values(),
    ];
    const [first] = missing();
    let bought = 0;
    if (first) {
      if (!(buyer ?? openEmbedder) || gate.control.offline) {
        throw await gate.raise({ reason: offlineMiss(endpoint.name, step, first) });
      }
      try {
        bought = await spending(workplace, step, shift, journal, async (order) => {
          const wanted = missing();
          await (buyer ? embedOnServer(buyer, order, journal, wanted) : embedHere(desk, order, journal, wanted));
          return wanted.length;
        });
      } catch (error) {
        if (error instanceof FootageMissing) return MISSING;
        throw error;
      }
    }
    gate.meter.addCacheHits(step, requests.length - bought);
    await gate.meter.flush();
    const used = new Map(requests.map(({ key }) => [key, journal.replies.get(key) as Reply]));
    return {
      vectors: requests.map(({ key }) => key as Vector),
      bill: stepBill(step.model, used, gate.control.prices[step.model]),
    };
  });
}

async function embedOnServer(buyer: Buyer, order: Order, journal: Journal, requests: EmbedRequest[]): Promise<void> {
  if (requests.some(({ footage }) => footage.length > 0)) {
    throw new QuestionFailure('method error', 'The embedder takes text only. Check tools.given.frameEmbeddings.');
  }
  for (let at = 0; at < requests.length; at += TEXTS_PER_REQUEST) {
    const part = requests.slice(at, at + TEXTS_PER_REQUEST);
    const texts = part.map(({ prompt }) => prompt);
    const replies = await buyer.buy(order, {
      tokens: part.reduce((sum, request) => sum + estimateTokens(request), 0),
      prepare: async () => (timeoutMs) => buyer.client.embed(texts, timeoutMs),
    });
    for (const [index, { key }] of part.entries()) journal.add(key, replies[index] as Reply);
  }
}

async function embedHere(desk: EmbedDesk, order: Order, journal: Journal, requests: EmbedRequest[]): Promise<void> {
  const { workplace, endpoint, openEmbedder } = desk;
  const { limiter } = workplace.board.quota(endpoint.key);
  const embedder = await (openEmbedder as () => Promise<LocalEmbedder>)().catch((error: unknown) => {
    throw new InputError(messageOf(error));
  });
  for (const { key, prompt, footage } of requests) {
    const pictures = await loadFootage(workplace.store, footage);
    await limiter.turn(order);
    const startedAt = performance.now();
    const embedding = pictures.length > 0 ? embedder.embedImages(pictures) : embedder.embedTexts([prompt]);
    const [vector] = (await embedding.finally(() => limiter.release())) as [Float32Array];
    const ms = Math.round(performance.now() - startedAt);
    const reply = { text: vectorText(vector), input: 0, output: 0, ms, served: endpoint.identity.id };
    journal.add(key, reply);
    charge(order, [reply]);
  }
}
