import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../core/statistics';
import type { RunGate } from '../lease/run-gate';
import { ProviderError } from '../providers/provider';
import { type BatchDeps, draftBatch, FILE_LIMITS } from './draft-batch';
import type { SentBatch } from './open-batches';
import type { QueueRoom } from './queue-room';

/** Sends the named pending steps' open requests, as many as one file, the provider's queue and the budget take. `looksAgain` says that some may be left which the next round could send. */
export async function submitBatch(
  deps: BatchDeps & { queue: QueueRoom },
  gate: RunGate,
  names: string[],
  signal: AbortSignal,
): Promise<{ ready: string[]; looksAgain: boolean }> {
  const { openBatches, api, queue, endpoint, worker } = deps;
  while (!gate.isLeased) await sleep(50, undefined, { signal });
  const { budget, prices } = gate.control;
  const run = gate.run.name;
  const tokensAhead = openBatches.batches.reduce((sum, { tokens }) => sum + tokens, 0);
  const dollarsLeft = async (): Promise<number> =>
    budget === undefined ? Infinity : budget - sumOf(Object.values(await gate.meter.readAll()));
  const [dollars, tagsBefore] = [await dollarsLeft(), openBatches.tags.join()];
  const room = { ...FILE_LIMITS, tokens: queue.beside(tokensAhead), dollars };

  const folder = await mkdtemp(join(tmpdir(), 'vidqa-batch-'));
  try {
    const path = join(folder, 'input.jsonl');
    const { parts, size, fullOf, ready } = await draftBatch(deps, gate, names, room, path);
    if (parts.length === 0) {
      // A batch that is out may cost less than its estimate.
      if (fullOf !== 'dollars' || openBatches.batches.some((batch) => batch.run === run))
        return { ready, looksAgain: false };
      throw await gate.raiseBudget(`The next batch would pass the budget of $${budget}.`);
    }

    const upload = await api.upload(path, signal);
    // During an upload the run may pause, or the lease may run out and another worker send the same requests.
    await Promise.all([gate.refresh(), openBatches.refresh()]);
    if (signal.aborted || openBatches.tags.join() !== tagsBefore) {
      await api.deleteFiles([upload.file]);
      signal.throwIfAborted();
      return { ready, looksAgain: true };
    }
    const sent = {
      ...upload,
      tag: randomUUID(),
      run,
      prices: prices[endpoint.key],
      tokens: size.tokens,
      tokensAhead,
      parts,
    };
    await openBatches.put(sent);
    await openBatches.charge(sent, size.dollars);
    // Another model's batch, or online calls, may have spent the same dollars during the upload.
    const isOver = (await dollarsLeft()) < -1e-9;
    if (isOver || !gate.isLeased || signal.aborted)
      return dropBatch(deps, sent).then(() => ({ ready, looksAgain: true }));
    if (budget !== undefined) worker.holder.announceStoreChange();
    const id = await api.create(sent).catch(async (error: unknown) => {
      // After an outage the batch may exist, and its record stays until it has been looked for.
      if (error instanceof ProviderError && error.fault.kind !== 'outage') await dropBatch(deps, sent);
      throw error;
    });
    await openBatches.put({ ...sent, id });
    return { ready, looksAgain: true };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Forgets a batch that bought nothing. Its pending steps go into the next one. */
export async function dropBatch({ openBatches, api, worker }: BatchDeps, sent: SentBatch): Promise<void> {
  await openBatches.charge(sent, 0);
  await openBatches.remove(sent);
  worker.holder.announceStoreChange();
  await api.deleteFiles([sent.file]);
}
