import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../endpoint';
import { NEW_RUN, type Provider } from '../providers/provider';
import type { Reply } from '../reply';
import type { CallContext, Send } from './call';

/** A silent server is found at the first look, and a failing one, which may be starting, at the third. */
const LOOK_MS = 6000;
const LOOKS_AT_FAULTS = 3;
const TRIAL = { key: '', prompt: 'Reply with the word OK.', footage: [], maxTokens: 16 };
const TRIAL_INTERVAL_MS = 1000;

/** Tells a server that is down, or was never there, from one that fails a single request. */
export class EndpointHealth {
  /** How many requests it has answered. */
  successes = 0;
  lastFault: string | undefined;
  private readonly watched = new Set<string>();
  private trial: Promise<Reply | undefined> | undefined;
  private triedAt = -Infinity;
  private trialTokens: number | undefined;

  constructor(
    private readonly endpoint: Pick<Endpoint, 'name' | 'server'>,
    private readonly provider: Pick<Provider, 'ping'>,
    private readonly send: Send,
  ) {}

  /** Pauses the step's run if the server has never answered it, and does not do so soon. */
  watch(context: CallContext): void {
    if (this.successes > 0 || !this.provider.ping) return;
    const launch = `${context.step.run} ${context.gate.control.epoch}`;
    if (this.watched.has(launch)) return;
    this.watched.add(launch);
    this.pauseIfSilent(context).catch(() => this.watched.delete(launch));
  }

  /** A tiny request, shared by all who ask at about the same time. Undefined when it fails too. */
  tryOut(context: CallContext): Promise<Reply | undefined> {
    const request = { ...TRIAL, isEmbedding: 'inputs' in context.step };
    this.trial ??= sleep(Math.max(0, this.triedAt + TRIAL_INTERVAL_MS - performance.now()))
      .then(() => this.send([request], { ...context, pictures: undefined }))
      .catch(() => [])
      .then(([reply]) => {
        this.successes += reply ? 1 : 0;
        this.trial = undefined;
        this.triedAt = performance.now();
        return reply;
      });
    return this.trial;
  }

  /** False for a server that reports about as many input tokens for a tiny prompt: its counts mean nothing. */
  async countsTokens(context: CallContext, reported: number): Promise<boolean> {
    this.trialTokens ??= (await this.tryOut(context))?.input;
    // A trial that a pause has cut short says nothing.
    context.stop.signal.throwIfAborted();
    return (this.trialTokens ?? 0) < reported / 2;
  }

  private async pauseIfSilent({ gate, step }: CallContext): Promise<void> {
    const { epoch } = gate.control;
    if (await gate.meter.hasBought(step.role)) return;
    for (let look = 1; this.successes === 0 && gate.control.epoch === epoch; look++) {
      await sleep(LOOK_MS, undefined, { ref: false });
      if (this.lastFault ? look < LOOKS_AT_FAULTS : look % LOOKS_AT_FAULTS !== 1) continue;
      // A first reply may just be slow. Any answer to a ping shows that a server is there.
      const fault = this.successes === 0 && (this.lastFault ?? (await this.provider.ping?.()));
      if (!fault || this.successes > 0 || gate.control.epoch !== epoch) continue;
      const where = `The model ${this.endpoint.name} at ${this.endpoint.server?.baseUrl}`;
      await gate.raise({
        reason: `${where} has never answered (${fault}). Start its server and resume, or correct its URL${NEW_RUN}.`,
      });
      return;
    }
  }
}
