import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { APIError } from 'openai';
import type { RunGate } from '../budget/run-gate';
import type { BatchClient } from './batch-client';
import { type BatchDesk, draftBatch, FILE_LIMITS } from './draft-batch';
import type { SentBatch } from './ledger';
import type { QueueRoom } from './queue-room';

/** Sends the named tickets' open requests, as many as one file, the provider's queue and the budget take. */
export async function submitBatch(
  desk: BatchDesk & { client: BatchClient; queue: QueueRoom },
  gate: RunGate,
  names: string[],
  signal: AbortSignal,
): Promise<void> {
  const { ledger, client, queue, endpoint } = desk;
  const { budget, prices, epoch } = gate.control;
  const run = gate.run.name;
  const tokensAhead = ledger.batches.reduce((sum, { tokens }) => sum + tokens, 0);
  const room = { ...FILE_LIMITS, tokens: queue.beside(tokensAhead), dollars: await dollarsLeft(gate) };
  if (room.tokens === 0) return;

  const folder = await mkdtemp(join(tmpdir(), 'vidqa-batch-'));
  try {
    const path = join(folder, 'input.jsonl');
    const { parts, size, fullOf } = await draftBatch(desk, gate, names, room, path);
    if (parts.length === 0) {
      // A batch that is out may cost less than its estimate.
      if (fullOf !== 'dollars' || ledger.batches.some((batch) => batch.run === run)) return;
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
    await ledger.put(sent);
    await ledger.charge(sent, size.dollars);
    const { id } = await client.create(sent).catch(async (error: Partial<APIError>) => {
      // After any other error the batch may exist, and its record stays until it has been looked for.
      if (error.status && error.status < 500 && error.status !== 408) await dropBatch(desk, sent);
      throw error;
    });
    await ledger.put({ ...sent, id });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Forgets a batch that bought nothing. Its tickets go into the next one. */
export async function dropBatch(
  { ledger, client }: BatchDesk & { client: BatchClient },
  sent: SentBatch,
): Promise<void> {
  await ledger.charge(sent, 0);
  await ledger.remove(sent);
  await client.deleteFiles([sent.file]);
}

async function dollarsLeft({ control: { budget }, meter, run }: RunGate): Promise<number> {
  if (budget === undefined) return Infinity;
  await meter.flush();
  return [...(await run.meters()).values()].reduce((left, { dollars }) => left - dollars, budget);
}
