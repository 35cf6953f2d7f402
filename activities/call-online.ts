import { QuestionFailure } from '../lib/core/failure';
import type { CallStep } from '../lib/core/steps';
import type { CallContext } from '../lib/models/call-context';
import type { CallProgress, OpenItem } from '../lib/models/call-progress';
import type { Endpoint } from '../lib/models/endpoint';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { ModelCaller } from '../lib/models/model-caller';
import type { Reply } from '../lib/models/reply';
import type { ReplyCache } from '../lib/models/reply-cache';
import { logprobsFault, looksCut } from '../lib/models/reply-faults';
import { type ChatRequest, estimateTokens } from '../lib/models/request';
import { loadMedia } from './spending';

/** Up to this many pictures are loaded while their request waits, so that its slot is not idle meanwhile. */
const PICTURES_LOADED_AHEAD = 4;

export interface CallJob {
  workerDeps: WorkerDeps;
  endpoint: Endpoint;
  caller: ModelCaller;
  step: CallStep;
  context: CallContext;
  cache: ReplyCache;
  progress: CallProgress;
  stop: AbortController;
}

/** Gets a result for every open item, and returns how many replies it bought. The first error ends the step. */
export async function callOnline(job: CallJob): Promise<number> {
  const { cache, progress, stop } = job;
  let bought = 0;

  async function replyTo(request: ChatRequest, onTurn: () => void): Promise<Reply> {
    const { key } = request;
    for (let flight = cache.flights.get(key); flight; flight = cache.flights.get(key)) {
      onTurn();
      // What stopped another step's request, such as its run's pause, need not stop this one.
      await flight.catch(() => {});
    }
    const stored = cache.replies.get(key);
    if (stored) return stored;
    const flight = call(job, request, onTurn).finally(() => cache.flights.delete(key));
    cache.flights.set(key, flight);
    const reply = await flight;
    bought++;
    return reply;
  }

  async function finish(item: OpenItem, onTurn: () => void): Promise<void> {
    try {
      while (!progress.feed(item, await replyTo(item.request, onTurn)));
    } catch (error) {
      stop.abort(error);
    }
    onTurn();
  }

  // Only one of a step's items waits for a turn at a time, which keeps the line, and memory, short.
  const running: Promise<void>[] = [];
  for (const item of progress.advance(cache.replies)) {
    if (stop.signal.aborted) break;
    await new Promise<void>((onTurn) => running.push(finish(item, onTurn)));
  }
  await Promise.all(running);
  stop.signal.throwIfAborted();
  return bought;
}

async function call(job: CallJob, request: ChatRequest, onTurn: () => void): Promise<Reply> {
  const { workerDeps, caller, context, cache } = job;
  const load = (): Promise<Buffer[]> => loadMedia(workerDeps.store, request.footage);
  const loading = request.footage.length <= PICTURES_LOADED_AHEAD ? load() : undefined;
  loading?.catch(() => {});
  const [reply] = (await caller.call(context, {
    tokens: estimateTokens(request),
    leastTokens: request.maxTokens,
    onTurn,
    async prepare() {
      const pictures = await (loading ?? load());
      return (timeoutMs) => caller.client.chat(request, pictures, timeoutMs);
    },
  })) as [Reply];
  await refuseUnsound(job, request, reply);
  cache.add(request.key, reply);
  return reply;
}

/** Throws for a reply that shows a fault of the server's set-up. It is not stored, so mending the server is enough. */
async function refuseUnsound(job: CallJob, request: ChatRequest, reply: Reply): Promise<void> {
  const { endpoint, caller, step, context } = job;
  const declined = reply.refusal || reply.finish === 'content_filter';
  const fault = step.letters && !declined && logprobsFault(endpoint.name, reply, step.letters);
  if (fault) throw await context.gate.raise({ reason: fault });
  if (looksCut(request, reply) && (await caller.health.countsTokens(context, reply.input))) {
    throw new QuestionFailure(
      'too long',
      `The server read ${reply.input} tokens of a prompt of about ${estimateTokens(request)}, so it cut the prompt. ` +
        'Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), then use "vidqa retry".',
    );
  }
}
