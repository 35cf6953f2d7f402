import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../lib/core/failure';
import type { CallStep, EmbedStep } from '../lib/core/steps';
import type { Workplace } from '../lib/models/fleet/workplace';
import type { Journal } from '../lib/models/journal';
import type { Order } from '../lib/models/order';
import type { EmbedRequest } from '../lib/models/request';
import { getFootage } from '../lib/store/footage';
import { isStoreFull, type Store } from '../lib/store/store';
import type { Shift } from './as-activity';

const QUOTED_LENGTH = 200;
const NO_LIMITS = {};

export class FootageMissing extends Error {}

export function loadFootage(store: Store, keys: string[]): Promise<Buffer[]> {
  return Promise.all(
    keys.map(async (key) => (await getFootage(store, key)) ?? Promise.reject(new FootageMissing(key))),
  );
}

/**
 * Runs the part of a step that spends: under a claim on its journal, with what others have stored meanwhile read, and
 * counted in the model's quota. However it ends, what it bought is stored before the claim is given up.
 */
export function spending<T>(
  { claims, board }: Workplace,
  step: CallStep | EmbedStep,
  { gate, stop: { signal } }: Shift,
  journal: Journal,
  work: (order: Order) => Promise<T>,
): Promise<T> {
  const order: Order = { run: step.run, order: step.order, signal, step, gate };
  // Embeddings are bought many to a request, so they cannot join a purchase under way as calls do.
  return claims['inputs' in step ? 'alone' : 'shared'](journal.prefix, signal, async () => {
    await journal.refresh();
    try {
      return await board
        .quota(step.model)
        .serving(order, gate.control.limits[step.model] ?? NO_LIMITS, () => work(order));
    } finally {
      await saveSurely(journal, (message) => board.report(step.run, message));
      await journal.compact().catch(() => {});
    }
  });
}

async function saveSurely(journal: Journal, report: (message: string) => void): Promise<void> {
  for (;;) {
    try {
      return await journal.save();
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
