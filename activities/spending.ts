import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../lib/core/failure';
import type { CallStep, EmbedStep } from '../lib/core/steps';
import type { CallContext } from '../lib/models/call-context';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { ReplyCache } from '../lib/models/reply-cache';
import type { EmbedRequest } from '../lib/models/request';
import { getMedia } from '../lib/store/media';
import { isStoreFull, type Store } from '../lib/store/store';
import type { StepContext } from './as-activity';

const QUOTED_LENGTH = 200;
const NO_LIMITS = {};

export class MediaMissing extends Error {}

export function loadMedia(store: Store, keys: string[]): Promise<Buffer[]> {
  return Promise.all(keys.map(async (key) => (await getMedia(store, key)) ?? Promise.reject(new MediaMissing(key))));
}

/**
 * Runs the part of a step that spends: under a claim on its reply cache, with what others have stored meanwhile
 * read, and counted in the model's quota. However it ends, what it bought is stored
 * before the claim is given up.
 */
export function spending<T>(
  { claims, board }: WorkerDeps,
  step: CallStep | EmbedStep,
  { gate, stop: { signal } }: StepContext,
  cache: ReplyCache,
  work: (context: CallContext) => Promise<T>,
): Promise<T> {
  const context: CallContext = { run: step.run, order: step.order, signal, step, gate };
  // Embeddings are bought many to a request, so they cannot join a request under way as calls do.
  return claims['inputs' in step ? 'alone' : 'shared'](cache.prefix, signal, async () => {
    await cache.refresh();
    try {
      return await board
        .quota(step.model)
        .serving(context, gate.control.limits[step.model] ?? NO_LIMITS, () => work(context));
    } finally {
      await saveSurely(cache, (message) => board.report(step.run, message));
      await cache.compact().catch(() => {});
    }
  });
}

async function saveSurely(cache: ReplyCache, report: (message: string) => void): Promise<void> {
  for (;;) {
    try {
      return await cache.save();
    } catch (error) {
      if (isStoreFull(error)) throw error;
      report(`The store takes no replies: ${messageOf(error)}`);
      await sleep(500);
    }
  }
}

export function offlineMiss(model: string, step: CallStep | EmbedStep, { prompt, footage }: EmbedRequest): string {
  const shown = footage.length > 0 ? ` on ${footage[0]}` : '';
  const text =
    prompt.length > QUOTED_LENGTH
      ? `${prompt.slice(0, QUOTED_LENGTH / 2)}…${prompt.slice(-QUOTED_LENGTH / 2)}`
      : prompt;
  return (
    `The run is offline, and the store has no reply of ${model} for question ${step.order + 1}, stage ` +
    `"${step.stage}"${shown}: ${JSON.stringify(text)}. Resume with --no-offline to buy what is missing.`
  );
}
