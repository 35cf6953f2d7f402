import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { APIError } from 'openai';
import type { RunGate } from '../budget/run-gate';
import type { BatchClient } from './batch-client';
import { type BatchDeps, draftBatch, FILE_LIMITS } from './draft-batch';
import type { SentBatch } from './open-batches';
import type { QueueRoom } from './queue-room';

/** Sends the named pending steps' open requests, as many as one file, the provider's queue and the budget take. */
export async function submitBatch(
  deps: BatchDeps & { client: BatchClient; queue: QueueRoom },
  gate: RunGate,
  names: string[],
  signal: AbortSignal,
): Promise<void> {
  const { openBatches, client, queue, endpoint } = deps;
  const { budget, prices, epoch } = gate.control;
  const run = gate.run.name;
  const tokensAhead = openBatches.batches.reduce((sum, { tokens }) => sum + tokens, 0);
  const room = { ...FILE_LIMITS, tokens: queue.beside(tokensAhead), dollars: await dollarsLeft(gate) };
  if (room.tokens === 0) return;

  const folder = await mkdtemp(join(tmpdir(), 'vidqa-batch-'));
  try {
    const path = join(folder, 'input.jsonl');
    const { parts, size, fullOf } = await draftBatch(deps, gate, names, room, path);
    if (parts.length === 0) {
      // A batch that is out may cost less than its estimate.
      if (fullOf !== 'dollars' || openBatches.batches.some((batch) => batch.run === run)) return;
      throw await gate.raise({
        reason: `The next batch would pass the budget of $${budget}. Resume with a higher --budget.`,
      });
    }

    const file = await client.upload(path, signal);
    await gate.refresh();
    if (signal.aborted || gate.control.epoch !== epoch) return await client.deleteFiles([file]);
    const sent: SentBatch = {
      ...{ tag: randomUUID(), file, run, at: Date.now(), prices: prices[endpoint.key] },
      ...{ tokens: size.tokens, tokensAhead, parts },
    };
    await openBatches.put(sent);
    await openBatches.charge(sent, size.dollars);
    const { id } = await client.create(sent).catch(async (error: Partial<APIError>) => {
      // After any other error the batch may exist, and its record stays until it has been looked for.
      if (error.status && error.status < 500 && error.status !== 408) await dropBatch(deps, sent);
      throw error;
    });
    await openBatches.put({ ...sent, id });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Forgets a batch that bought nothing. Its pending steps go into the next one. */
export async function dropBatch(
  { openBatches, client }: BatchDeps & { client: BatchClient },
  sent: SentBatch,
): Promise<void> {
  await openBatches.charge(sent, 0);
  await openBatches.remove(sent);
  await client.deleteFiles([sent.file]);
}

async function dollarsLeft({ control: { budget }, meter, run }: RunGate): Promise<number> {
  if (budget === undefined) return Infinity;
  await meter.flush();
  return [...(await run.meters()).values()].reduce((left, { dollars }) => left - dollars, budget);
}
