import { QuestionFailure } from '../lib/core/failure';
import { type CallStep, MISSING, type Steps } from '../lib/core/steps';
import { CallProgress } from '../lib/models/call-progress';
import type { Endpoint } from '../lib/models/endpoint';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { ModelCaller } from '../lib/models/model-caller';
import { stepUsage } from '../lib/models/reply';
import type { StepContext } from './as-activity';
import type { BatchQueue } from './batch-queue';
import { callOnline } from './call-online';
import { MediaMissing, offlineMiss, spending } from './spending';

/** Temporal takes 2 MiB in a payload, and retries a larger one for ever. */
const MOST_RESULT_BYTES = 1_500_000;

/** A batch has, or will have, requests of the step. */
export const IN_BATCH = 'in a batch';

export interface ModelDeps {
  workerDeps: WorkerDeps;
  endpoint: Endpoint;
  /** Absent where the worker only replays. */
  caller?: ModelCaller;
  batches?: BatchQueue;
}

/** Answers a stage's calls from the reply cache, and buys those that are not there. */
export function callStep(
  deps: ModelDeps,
  step: CallStep,
  stepContext: StepContext,
): Promise<Awaited<ReturnType<Steps['call']>> | typeof IN_BATCH> {
  const { workerDeps, endpoint, caller, batches } = deps;
  const { gate } = stepContext;
  return workerDeps.replyCaches.using(step, async (cache) => {
    const progress = new CallProgress(step, endpoint.identity);
    const [firstOpen] = progress.advance(cache.replies);
    let bought = 0;
    if (firstOpen) {
      if (!caller || gate.control.offline) {
        throw await gate.raise({ reason: offlineMiss(endpoint.name, step, firstOpen.request) });
      }
      try {
        if (await batches?.keepsWaiting(step, stepContext, cache, progress)) return IN_BATCH;
        bought = await spending(workerDeps, step, stepContext, cache, (context) =>
          callOnline({ ...deps, caller, step, context, cache, progress, stop: stepContext.stop }),
        );
      } catch (error) {
        if (error instanceof MediaMissing) return MISSING;
        throw error;
      }
    }
    bought += (await batches?.settle(step, stepContext)) ?? 0;
    gate.meter.addCacheHits(step, progress.reads - bought);
    await gate.meter.flush();

    const { results, used } = progress;
    const bytes = Buffer.byteLength(JSON.stringify(results));
    if (bytes > MOST_RESULT_BYTES) {
      throw new QuestionFailure('too long', `A step's replies have ${bytes} bytes. Cap them with maxTokens.`);
    }
    return { results, bill: stepUsage(step.model, used, gate.control.prices[step.model]) };
  });
}
