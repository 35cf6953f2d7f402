import { setTimeout as sleep } from 'node:timers/promises';
import { QuestionFailure } from '../../core/failure';
import { type Fault, ProviderError } from '../providers/provider';
import type { ModelQuota } from '../quota/model-quota';
import { quotaTokens } from '../request';
import type { AdaptiveTimeout } from './adaptive-timeout';
import type { CallContext, Send } from './call';
import type { EndpointHealth } from './endpoint-health';

/** A request that fails this often, while the server answers others in between, is itself at fault. */
const STRIKES = 12;
const FAILURES_BEFORE_TRIAL = 3;
const BACKOFF = { firstMs: 100, longestMs: 8000, longestWhileOthersPassMs: 1000 };

export interface RetryParts {
  name: string;
  quota: Pick<ModelQuota, 'nextTry' | 'learn'>;
  health: EndpointHealth;
  timeout: AdaptiveTimeout;
}

/** Waits out whatever passes. A fault of the request fails its question, and one of the account pauses the run. */
export function retry({ name, quota, health, timeout }: RetryParts, next: Send): Send {
  return async (requests, context) => {
    const { step, gate, stop } = context;
    let [timeouts, strikes, successes] = [0, 0, health.successes];
    for (let failures = 0; ; failures++) {
      health.watch(context);
      let fault: Fault;
      try {
        const replies = await next(requests, { ...context, timeoutMs: timeout.limitMs(step.stage, timeouts) });
        health.successes++;
        timeout.note(step.stage, (replies[0]?.ms ?? 0) * replies.length);
        return replies;
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        fault = error.fault;
      }

      stop.signal.throwIfAborted();
      health.lastFault = fault.kind === 'outage' ? fault.message : undefined;
      if (fault.kind === 'rate limit') quota.learn(false, fault.limits);
      else if (fault.kind === 'outage') {
        timeouts += Number(fault.timedOut);
        if (failures >= FAILURES_BEFORE_TRIAL && health.successes === successes) await health.tryOut(context);
      } else throw await endingOf(name, fault, context);

      const othersPass = health.successes > successes;
      successes = health.successes;
      if (fault.kind === 'outage' && othersPass && ++strikes >= STRIKES) {
        const message = `It failed ${STRIKES} times while other requests passed: ${fault.message}`;
        throw new QuestionFailure('server error', message);
      }
      if (!othersPass && failures > 0) gate.report(`The model ${name} says: ${fault.message}`);
      const longestMs = othersPass ? BACKOFF.longestWhileOthersPassMs : BACKOFF.longestMs;
      const backoffMs = Math.min(BACKOFF.firstMs * 2 ** failures, longestMs);
      await sleep((fault.waitMs ?? 0) + backoffMs * (0.5 + Math.random()), undefined, { signal: stop.signal });
      await quota.nextTry(context, quotaTokens(requests));
    }
  };
}

/** The error that ends a step for a fault that trying again soon would not cure. */
async function endingOf(
  name: string,
  fault: Exclude<Fault, { kind: 'rate limit' | 'outage' }>,
  { gate }: CallContext,
): Promise<Error> {
  if (fault.kind === 'request') return new QuestionFailure(fault.cause, fault.message);
  if (fault.kind === 'account') {
    return gate.raise({ reason: `The model ${name} says: ${fault.message.replace(/\.?$/, '.')} ${fault.remedy}.` });
  }
  const until = new Date(Date.now() + fault.waitMs).toISOString();
  return gate.sleep(`The model ${name} has reached a daily cap. Sleeping until ${until}.`, fault.waitMs);
}
