import { setTimeout as sleep } from 'node:timers/promises';
import { QuestionFailure } from '../core/failure';
import { classifyError, type Verdict } from './classify-error';
import type { Endpoint, Server } from './endpoint';
import { EndpointHealth } from './endpoint-health';
import type { Workplace } from './fleet/workplace';
import { type Delivery, ModelClient } from './model-client';
import { charge, type Order } from './order';
import { Patience } from './patience';
import type { ModelQuota } from './quota/model-quota';
import type { Reply } from './reply';

/** A request that fails this often, while the server answers others in between, is itself at fault. */
const STRIKES = 12;
const FAILURES_BEFORE_TRIAL = 3;
const BACKOFF = { firstMs: 100, longestMs: 8000, longestWhileOthersPassMs: 1000 };

export interface Purchase {
  tokens: number;
  /** The provider counts at least this many, whatever the prompt's length. */
  leastTokens?: number;
  /** Called once it has its turn. */
  onTurn?(): void;
  /** Resolves to the function that makes one try. */
  prepare(): Promise<(timeoutMs: number) => Promise<Delivery>>;
}

interface Tries {
  failures: number;
  timeouts: number;
  strikes: number;
  /** The server's count of successes at the last failure. */
  successes: number;
}

/** Gets replies from one server within its quota and the run's budget, and waits out whatever passes. */
export class Buyer {
  readonly client: ModelClient;
  readonly health: EndpointHealth;
  private readonly quota: ModelQuota;
  readonly patience: Patience;

  constructor(
    private readonly endpoint: Endpoint,
    server: Server,
    private readonly workplace: Workplace,
  ) {
    this.client = new ModelClient(endpoint.identity, server);
    this.health = new EndpointHealth(endpoint.name, this.client);
    this.quota = workplace.board.quota(endpoint.key);
    this.patience = new Patience(server.timeoutSeconds * 1000);
  }

  /** A request keeps its slot between tries, so an outage is probed by no more requests than there are slots. */
  async buy(order: Order, { tokens, leastTokens = 0, onTurn, prepare }: Purchase): Promise<Reply[]> {
    const { limiter } = this.quota;
    const counted = Math.max(tokens, leastTokens);
    await limiter.turn(order, counted);
    try {
      onTurn?.();
      const send = await prepare();
      const tries: Tries = { failures: 0, timeouts: 0, strikes: 0, successes: this.health.successes };
      for (;;) {
        if (!this.maySpend(order)) await this.waitToSpend(order, counted);
        order.signal.throwIfAborted();
        this.health.watch(order);
        let delivery: Delivery;
        try {
          delivery = await send(this.patience.limitMs(order.step.stage, tries.timeouts));
        } catch (error) {
          await this.waitOut(classifyError(error, this.client.server), order, tries);
          await limiter.turn(order, counted, true);
          continue;
        }
        const { replies, limits } = delivery;
        const used = replies.reduce((sum, { input }) => sum + input, 0);
        this.health.successes++;
        this.patience.note(order.step.stage, (replies[0]?.ms ?? 0) * replies.length);
        this.quota.hear(true, limits);
        if (used > 0) limiter.correctTokens(Math.max(used, leastTokens) - counted);
        charge(order, replies);
        return replies;
      }
    } finally {
      limiter.release();
    }
  }

  private maySpend({ gate }: Order): boolean {
    return gate.isOpen && !this.workplace.journals.isFailing;
  }

  /** Takes a new turn at the rates afterwards, or all who waited would go at once. */
  private async waitToSpend(order: Order, tokens: number): Promise<void> {
    while (!this.maySpend(order)) {
      await sleep(100, undefined, { signal: order.signal });
      if (this.maySpend(order)) await this.quota.limiter.turn(order, tokens, true);
    }
  }

  private async waitOut(verdict: Verdict, order: Order, tries: Tries): Promise<void> {
    const { name } = this.endpoint;
    const { message } = verdict;
    order.signal.throwIfAborted();
    if (verdict.kind !== 'outage') this.health.lastFault = undefined;
    switch (verdict.kind) {
      case 'request':
        throw new QuestionFailure(verdict.cause, message);
      case 'account':
        throw await order.gate.raise({
          reason: `The model ${name} says: ${message.replace(/\.?$/, '.')} ${verdict.remedy}.`,
        });
      case 'daily cap': {
        const until = Date.now() + verdict.waitMs;
        const reason = `The model ${name} has reached a daily cap. Sleeping until ${new Date(until).toISOString()}.`;
        throw await order.gate.raise({ reason, until });
      }
      case 'rate limit':
        this.quota.hear(false, verdict.limits);
        break;
      case 'outage':
        this.health.lastFault = message;
        tries.timeouts += Number(verdict.timedOut);
        if (tries.failures >= FAILURES_BEFORE_TRIAL && this.health.successes === tries.successes) {
          await this.health.tryOut(order);
        }
    }

    const othersPass = this.health.successes > tries.successes;
    tries.successes = this.health.successes;
    if (verdict.kind === 'outage' && othersPass && ++tries.strikes >= STRIKES) {
      throw new QuestionFailure('server error', `It failed ${STRIKES} times while other requests passed: ${message}`);
    }
    if (!othersPass && tries.failures > 0) this.workplace.board.report(order.run, `The model ${name} says: ${message}`);
    const longestMs = othersPass ? BACKOFF.longestWhileOthersPassMs : BACKOFF.longestMs;
    const backoffMs = Math.min(BACKOFF.firstMs * 2 ** tries.failures++, longestMs);
    await sleep((verdict.waitMs ?? 0) + backoffMs * (0.5 + Math.random()), undefined, { signal: order.signal });
  }
}
