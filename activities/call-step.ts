import { QuestionFailure } from '../lib/core/failure';
import { type CallStep, MISSING, type Steps } from '../lib/core/steps';
import type { Buyer } from '../lib/models/buyer';
import { CallProgress } from '../lib/models/call-progress';
import type { Endpoint } from '../lib/models/endpoint';
import type { Workplace } from '../lib/models/fleet/workplace';
import { stepBill } from '../lib/models/step-bill';
import type { Shift } from './as-activity';
import type { BatchCounter } from './batch-counter';
import { buyOnline } from './buy-online';
import { FootageMissing, offlineMiss, spending } from './spending';

/** Temporal takes 2 MiB in a payload, and retries a larger one for ever. */
const MOST_RESULT_BYTES = 1_500_000;

/** A batch has, or will have, requests of the step. */
export const IN_BATCH = 'in a batch';

export interface ModelDesk {
  workplace: Workplace;
  endpoint: Endpoint;
  /** Absent where the worker only replays. */
  buyer?: Buyer;
  batches?: BatchCounter;
}

/** Answers a stage's calls from the journal, and buys those that are not there. */
export function callStep(
  desk: ModelDesk,
  step: CallStep,
  shift: Shift,
): Promise<Awaited<ReturnType<Steps['call']>> | typeof IN_BATCH> {
  const { workplace, endpoint, buyer, batches } = desk;
  const { gate } = shift;
  return workplace.journals.using(step, async (journal) => {
    const progress = new CallProgress(step, endpoint.identity);
    const [firstOpen] = progress.advance(journal.replies);
    let bought = 0;
    if (firstOpen) {
      if (!buyer || gate.control.offline) {
        throw await gate.raise({ reason: offlineMiss(endpoint.name, step, firstOpen.request) });
      }
      try {
        if (await batches?.keepsWaiting(step, shift, journal, progress)) return IN_BATCH;
        bought = await spending(workplace, step, shift, journal, (order) =>
          buyOnline({ ...desk, buyer, step, order, journal, progress, stop: shift.stop }),
        );
      } catch (error) {
        if (error instanceof FootageMissing) return MISSING;
        throw error;
      }
    }
    bought += (await batches?.settle(step, shift)) ?? 0;
    gate.meter.addCacheHits(step, progress.reads - bought);
    await gate.meter.flush();

    const { results, used } = progress;
    const bytes = Buffer.byteLength(JSON.stringify(results));
    if (bytes > MOST_RESULT_BYTES) {
      throw new QuestionFailure('too long', `A step's replies have ${bytes} bytes. Cap them with maxTokens.`);
    }
    return { results, bill: stepBill(step.model, used, gate.control.prices[step.model]) };
  });
}
