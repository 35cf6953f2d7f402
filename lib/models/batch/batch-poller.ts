import { APIError } from 'openai';
import type { Batch } from 'openai/resources/batches';
import type { RunGate } from '../budget/run-gate';
import { classifyError } from '../classify-error';
import { BatchClient, CALL_TIMEOUT_MS } from './batch-client';
import { collectBatch } from './collect-batch';
import type { BatchDeps } from './draft-batch';
import { Gathering } from './gathering';
import { requestCount, type SentBatch } from './open-batches';
import { PendingSteps } from './pending-steps';
import { QueueRoom } from './queue-room';
import { dropBatch, submitBatch } from './submit-batch';

const LEAST_REST_MS = 300;
const LONGEST_REST_MS = 60_000;
/** A creation that was cut off may still be under way at the provider for this long. */
const CREATION_MS = 2 * CALL_TIMEOUT_MS;
const WAY_OUT = 'or resume with --no-batch';

interface Rounds {
  gathering: Gathering;
  nextAt: number;
  /** Rounds that met a fault since a batch was last collected. */
  setbacks: number;
  fault?: string;
}

/**
 * Collects one model's ended batches and submits new ones. It has no loop of its own: now and then, a waiting step
 * makes a round with it, under a claim. All that must outlive a worker is in the open batches and the pending steps.
 */
export class BatchPoller {
  private readonly deps: BatchDeps & { client: BatchClient; queue: QueueRoom };
  private readonly runs = new Map<string, Rounds>();
  private readonly lookedAt = new WeakMap<SentBatch, number>();

  constructor(deps: BatchDeps) {
    this.deps = { ...deps, client: new BatchClient(deps.server), queue: new QueueRoom(deps.server.batchTokens) };
  }

  /** Returns at once when the run's last round is too recent, or under way. */
  async round(gate: RunGate, signal: AbortSignal): Promise<void> {
    const { workerDeps, openBatches } = this.deps;
    const rounds = this.runs.get(gate.run.name) ?? { gathering: new Gathering(), nextAt: 0, setbacks: 0 };
    this.runs.set(gate.run.name, rounds);
    const startedAt = Date.now();
    if (startedAt < rounds.nextAt) return;
    rounds.nextAt = Infinity;
    const { setbacks } = rounds;
    try {
      await workerDeps.claims.alone(openBatches.prefix, signal, async () => {
        await openBatches.refresh();
        for (const sent of openBatches.batches) await this.follow(sent, gate, rounds);
        await this.submit(gate, rounds, signal);
      });
      rounds.fault = undefined;
    } catch (error) {
      if (!(error instanceof APIError) || signal.aborted) throw error;
      rounds.fault = await this.faultOf(error, gate);
      rounds.setbacks++;
    } finally {
      const restMs = LEAST_REST_MS * 2 ** (rounds.setbacks > setbacks ? rounds.setbacks : 0);
      rounds.nextAt = Date.now() + Math.min(LONGEST_REST_MS, Math.max(restMs, Date.now() - startedAt));
    }
  }

  /** What a run's steps are waiting for, for `status`. */
  news(run: string): string {
    const { endpoint, openBatches } = this.deps;
    const { batches } = openBatches;
    const fault = this.runs.get(run)?.fault;
    if (fault) return `The Batch API of ${endpoint.name} says: ${fault}`;
    if (batches.length === 0) return `Requests are being gathered into a batch for ${endpoint.name}.`;
    const requests = requestCount(batches.flatMap(({ parts }) => parts));
    const since = new Date(Math.min(...batches.map(({ at }) => at))).toISOString();
    return `The model ${endpoint.name} has had ${requests} request(s) in ${batches.length} batch(es) since ${since}. A batch may take 24 hours.`;
  }

  close(): Promise<void> {
    return this.deps.client.close();
  }

  private async submit(gate: RunGate, { gathering }: Rounds, signal: AbortSignal): Promise<void> {
    const { openBatches, endpoint } = this.deps;
    const out = new Set(
      openBatches.batches.flatMap(({ parts }) => parts.flatMap((part) => (part.isCut ? [] : part.ticket))),
    );
    const names = (await new PendingSteps(gate.run, endpoint.key).names()).filter((name) => !out.has(name));
    if (gathering.isOver(names, openBatches.batches.length)) await submitBatch(this.deps, gate, names, signal);
  }

  private async follow(sent: SentBatch, gate: RunGate, rounds: Rounds): Promise<void> {
    const { client, openBatches, queue, workerDeps } = this.deps;
    const ageMs = Date.now() - sent.at;
    if (Date.now() - (this.lookedAt.get(sent) ?? 0) < Math.min(ageMs / 10, LONGEST_REST_MS)) return;
    const isOwn = sent.run === gate.run.name;
    let reason: string | undefined;
    try {
      const batch = await client.find(sent);
      this.lookedAt.set(sent, Date.now());
      if (!batch) {
        if (ageMs > CREATION_MS) await dropBatch(this.deps, sent);
      } else if (batch.status === 'failed') {
        rounds.setbacks++;
        reason = await this.refused(sent, batch);
      } else if (['completed', 'expired', 'cancelled'].includes(batch.status)) {
        reason = await collectBatch(this.deps, sent, batch, client.lines(batch));
        await openBatches.remove(sent);
        await client.deleteFiles([sent.file, batch.output_file_id, batch.error_file_id]);
        queue.passed();
        rounds.setbacks = 0;
      } else {
        if (!sent.id) await openBatches.put({ ...sent, id: batch.id });
        // The run has gone online. What the batch has done by now is still delivered.
        const isUnwanted = isOwn && !sent.parts.some(({ role }) => gate.control.batch.includes(role));
        if (isUnwanted && batch.status === 'in_progress') await client.cancel(batch.id).catch(() => {});
      }
    } catch (error) {
      if (!(error instanceof APIError && error.status === 404)) throw error;
      throw await gate.raise({
        reason:
          `The provider has no batch ${sent.id ?? sent.tag}, or no longer has its output. Resume with the URL and ` +
          `key that sent it. To buy its requests again, delete ${workerDeps.store.location}/${openBatches.prefix}/${sent.tag}.json.gz.`,
      });
    }
    if (reason && isOwn) throw await gate.raise({ reason });
  }

  /** Drops a batch that failed validation. Returns a reason to pause, unless a smaller batch may pass. */
  private async refused(sent: SentBatch, { errors }: Batch): Promise<string | undefined> {
    const { queue, server, endpoint } = this.deps;
    await dropBatch(this.deps, sent);
    const [error = { message: 'It gave no reason.' }] = errors?.data ?? [];
    const { message } = classifyError(error, server);
    if (error.code === 'token_limit_exceeded') {
      const stated = Number(/limit: ([\d,]+)/i.exec(message)?.[1]?.replaceAll(',', '')) || undefined;
      queue.refused(sent, stated);
      const neverFits = requestCount(sent.parts) === 1 && sent.tokens > (stated ?? Infinity);
      if (!neverFits) return undefined;
    }
    return `The model ${endpoint.name} refused a batch: ${message} Mend that and resume, ${WAY_OUT}.`;
  }

  /** Pauses the run for an error that waiting does not cure. */
  private async faultOf(error: APIError, gate: RunGate): Promise<string> {
    const verdict = classifyError(error, this.deps.server);
    if (verdict.kind !== 'account' && verdict.kind !== 'request') return verdict.message;
    const isUnserved = verdict.kind === 'request' || error.status === 404 || error.status === 405;
    const remedy = isUnserved ? `Use a server that takes batches, ${WAY_OUT}` : `${verdict.remedy}`;
    throw await gate.raise({
      reason: `The Batch API of ${this.deps.endpoint.name} says: ${verdict.message} ${remedy}.`,
    });
  }
}
