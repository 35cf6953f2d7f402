import type { Batch } from 'openai/resources/batches';
import type { ChatCompletion } from 'openai/resources/chat/completions';
import pMap from 'p-map';
import { type Failure, messageOf } from '../../core/failure';
import type { Spending } from '../../core/outcome';
import { addUsage, noUsage, sumUsage } from '../../core/usage';
import { RunStore } from '../../store/runs/run-store';
import { replyOf } from '../chat-body';
import { classifyError } from '../classify-error';
import { type Reply, usageOf } from '../reply';
import { logprobsFault } from '../reply-faults';
import type { OutputLine } from './batch-client';
import type { BatchDeps } from './draft-batch';
import { customId, type Part, type SentBatch } from './open-batches';
import { PendingSteps } from './pending-steps';

/** A step fails when this many batches have brought it nothing. */
const MOST_EMPTY_BATCHES = 4;

interface Yield {
  part: Part;
  replies: Map<string, Reply>;
  failure?: Failure;
  /** The last fault that may pass. */
  fault?: string;
}

/**
 * Meters an ended batch, tells its pending steps, and puts its replies in the reply caches. It may be done twice.
 * Returns a reason to pause the run, if the output holds one.
 */
export async function collectBatch(
  { workerDeps, endpoint, server, openBatches }: BatchDeps,
  sent: SentBatch,
  { status }: Batch,
  lines: AsyncIterable<OutputLine>,
): Promise<string | undefined> {
  const yields = sent.parts.map((part): Yield => ({ part, replies: new Map() }));
  const awaited = new Map(
    yields.flatMap((into, index) => into.part.keys.map((key) => [customId(index, key), { into, key }] as const)),
  );
  const rows = new Map<string, Spending>();
  let reason: string | undefined;

  function take(into: Yield, key: string, reply: Reply): void {
    const { variant, stage, role, letters } = into.part;
    const account = JSON.stringify([variant, stage, role]);
    const row = rows.get(account) ?? { variant, stage, role, cacheHits: 0, ...noUsage() };
    rows.set(account, addUsage(row, usageOf(reply, sent.prices)));
    const declined = reply.refusal || reply.finish === 'content_filter';
    const fault = letters && !declined && logprobsFault(endpoint.name, reply, letters);
    if (fault) reason = fault;
    else into.replies.set(key, reply);
  }

  for await (const { custom_id, response, error } of lines) {
    const { into, key } = awaited.get(custom_id) ?? {};
    if (!into || !key) continue;
    awaited.delete(custom_id);
    if (response?.status_code === 200) {
      try {
        take(into, key, { ...replyOf(response.body as ChatCompletion, 0), halfPrice: true });
      } catch (thrown) {
        into.fault = messageOf(thrown);
      }
      continue;
    }
    const verdict = classifyError({ ...(error ?? response?.body?.error), status: response?.status_code }, server);
    const { message } = verdict;
    if (verdict.kind === 'request') into.failure = { cause: verdict.cause, message };
    else if (verdict.kind !== 'account') into.fault = message;
    else reason = `The model ${endpoint.name} says: ${message} ${verdict.remedy}.`;
  }

  const spending = [...rows.values()];
  await openBatches.charge(sent, sumUsage(spending).dollars ?? 0, spending);
  const pendingSteps = new PendingSteps(new RunStore(workerDeps.store, sent.run), endpoint.key);

  // The pending step comes first: a step takes it away as soon as its replies are there.
  async function deliver({ part, replies, failure, fault = `The batch is ${status}.` }: Yield): Promise<void> {
    const pending = await pendingSteps.get(part.ticket);
    if (pending) {
      if (replies.size > 0 || !reason) pending.brought[sent.tag] = replies.size;
      pending.failure ??= failure;
      if (Object.values(pending.brought).filter((count) => count === 0).length >= MOST_EMPTY_BATCHES) {
        pending.failure ??= { cause: 'server error', message: `It failed in ${MOST_EMPTY_BATCHES} batches: ${fault}` };
      }
      await pendingSteps.put(part.ticket, pending);
    }
    await workerDeps.replyCaches.using({ model: endpoint.key, scope: part.scope }, (cache) => {
      for (const [key, reply] of replies) if (!cache.replies.has(key)) cache.add(key, reply);
      return cache.save();
    });
  }
  await pMap(yields, deliver, { concurrency: 16 });
  return reason;
}
