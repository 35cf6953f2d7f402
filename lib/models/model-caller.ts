import { setTimeout as sleep } from 'node:timers/promises';
import { QuestionFailure } from '../core/failure';
import { AdaptiveTimeout } from './adaptive-timeout';
import { type CallContext, charge } from './call-context';
import { classifyError, type Verdict } from './classify-error';
import type { Endpoint, Server } from './endpoint';
import { EndpointHealth } from './endpoint-health';
import type { WorkerDeps } from './fleet/worker-deps';
import { ModelClient, type ModelResponse } from './model-client';
import type { ModelQuota } from './quota/model-quota';
import type { Reply } from './reply';

/** A request that fails this often, while the server answers others in between, is itself at fault. */
const STRIKES = 12;
const FAILURES_BEFORE_TRIAL = 3;
const BACKOFF = { firstMs: 100, longestMs: 8000, longestWhileOthersPassMs: 1000 };

export interface CallRequest {
  tokens: number;
  /** The provider counts at least this many, whatever the prompt's length. */
  leastTokens?: number;
  /** Called once it has its turn. */
  onTurn?(): void;
  /** Resolves to the function that makes one try. */
  prepare(): Promise<(timeoutMs: number) => Promise<ModelResponse>>;
}

interface Tries {
  failures: number;
  timeouts: number;
  strikes: number;
  /** The server's count of successes at the last failure. */
  successes: number;
}

/** Gets replies from one server within its quota and the run's budget, and waits out whatever passes. */
export class ModelCaller {
  readonly client: ModelClient;
  readonly health: EndpointHealth;
  private readonly quota: ModelQuota;
  readonly timeout: AdaptiveTimeout;

  constructor(
    private readonly endpoint: Endpoint,
    server: Server,
    private readonly workerDeps: WorkerDeps,
  ) {
    this.client = new ModelClient(endpoint.identity, server);
    this.health = new EndpointHealth(endpoint.name, this.client);
    this.quota = workerDeps.board.quota(endpoint.key);
    this.timeout = new AdaptiveTimeout(server.timeoutSeconds * 1000);
  }

  /** A request keeps its slot between tries, so an outage is probed by no more requests than there are slots. */
  async call(context: CallContext, { tokens, leastTokens = 0, onTurn, prepare }: CallRequest): Promise<Reply[]> {
    const { limiter } = this.quota;
    const counted = Math.max(tokens, leastTokens);
    await limiter.turn(context, counted);
    try {
      onTurn?.();
      const send = await prepare();
      const tries: Tries = { failures: 0, timeouts: 0, strikes: 0, successes: this.health.successes };
      for (;;) {
        if (!this.maySpend(context)) await this.waitToSpend(context, counted);
        context.signal.throwIfAborted();
        this.health.watch(context);
        let response: ModelResponse;
        try {
          response = await send(this.timeout.limitMs(context.step.stage, tries.timeouts));
        } catch (error) {
          await this.waitOut(classifyError(error, this.client.server), context, tries);
          await limiter.turn(context, counted, true);
          continue;
        }
        const { replies, limits } = response;
        const used = replies.reduce((sum, { input }) => sum + input, 0);
        this.health.successes++;
        this.timeout.note(context.step.stage, (replies[0]?.ms ?? 0) * replies.length);
        this.quota.hear(true, limits);
        if (used > 0) limiter.correctTokens(Math.max(used, leastTokens) - counted);
        charge(context, replies);
        return replies;
      }
    } finally {
      limiter.release();
    }
  }

  private maySpend({ gate }: CallContext): boolean {
    return gate.isOpen && !this.workerDeps.replyCaches.isFailing;
  }

  /** Takes a new turn at the rates afterwards, or all who waited would go at once. */
  private async waitToSpend(context: CallContext, tokens: number): Promise<void> {
    while (!this.maySpend(context)) {
      await sleep(100, undefined, { signal: context.signal });
      if (this.maySpend(context)) await this.quota.limiter.turn(context, tokens, true);
    }
  }

  private async waitOut(verdict: Verdict, context: CallContext, tries: Tries): Promise<void> {
    const { name } = this.endpoint;
    const { message } = verdict;
    context.signal.throwIfAborted();
    if (verdict.kind !== 'outage') this.health.lastFault = undefined;
    switch (verdict.kind) {
      case 'request':
        throw new QuestionFailure(verdict.cause, message);
      case 'account':
        throw await context.gate.raise({
          reason: `The model ${name} says: ${message.replace(/\.?$/, '.')} ${verdict.remedy}.`,
        });
      case 'daily cap': {
        const until = Date.now() + verdict.waitMs;
        const reason = `The model ${name} has reached a daily cap. Sleeping until ${new Date(until).toISOString()}.`;
        throw await context.gate.raise({ reason, until });
      }
      case 'rate limit':
        this.quota.hear(false, verdict.limits);
        break;
      case 'outage':
        this.health.lastFault = message;
        tries.timeouts += Number(verdict.timedOut);
        if (tries.failures >= FAILURES_BEFORE_TRIAL && this.health.successes === tries.successes) {
          await this.health.tryOut(context);
        }
    }

    const othersPass = this.health.successes > tries.successes;
    tries.successes = this.health.successes;
    if (verdict.kind === 'outage' && othersPass && ++tries.strikes >= STRIKES) {
      throw new QuestionFailure('server error', `It failed ${STRIKES} times while other requests passed: ${message}`);
    }
    if (!othersPass && tries.failures > 0)
      this.workerDeps.board.report(context.run, `The model ${name} says: ${message}`);
    const longestMs = othersPass ? BACKOFF.longestWhileOthersPassMs : BACKOFF.longestMs;
    const backoffMs = Math.min(BACKOFF.firstMs * 2 ** tries.failures++, longestMs);
    await sleep((verdict.waitMs ?? 0) + backoffMs * (0.5 + Math.random()), undefined, { signal: context.signal });
  }
}
