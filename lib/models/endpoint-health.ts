import { setTimeout as sleep } from 'node:timers/promises';
import type { APIError } from 'openai';
import { type CallContext, charge } from './call-context';
import { NEW_RUN } from './classify-error';
import type { ModelClient } from './model-client';
import type { Reply } from './reply';

/** A silent server is found at the first look, and a failing one, which may be starting, at the third. */
const LOOK_MS = 6000;
const LOOKS_AT_FAULTS = 3;
const LIST_MS = 5000;
const TRIAL = { prompt: 'Reply with the word OK.', footage: [], maxTokens: 16 };
const TRIAL_MS = 30_000;
const TRIAL_INTERVAL_MS = 1000;

/** Tells a server that is down, or was never there, from one that fails a single request. */
export class EndpointHealth {
  /** How many requests it has answered. */
  successes = 0;
  lastFault: string | undefined;
  private readonly watched = new Set<string>();
  private trial: Promise<Reply | undefined> | undefined;
  private triedAt = 0;
  private trialTokens: number | undefined;

  constructor(
    private readonly name: string,
    private readonly client: ModelClient,
  ) {}

  /** Pauses the step's run if the server has never answered it, and does not do so soon. */
  watch(context: CallContext): void {
    const launch = `${context.run} ${context.gate.control.epoch}`;
    if (this.successes > 0 || this.watched.has(launch)) return;
    this.watched.add(launch);
    this.pauseIfSilent(context).catch(() => this.watched.delete(launch));
  }

  /** A tiny request, shared by all who ask at about the same time. Undefined when it fails too. */
  tryOut(context: CallContext): Promise<Reply | undefined> {
    this.trial ??= sleep(Math.max(0, this.triedAt + TRIAL_INTERVAL_MS - Date.now()))
      .then(() => (context.signal.aborted ? undefined : this.sendTrial(context)))
      .finally(() => {
        this.trial = undefined;
        this.triedAt = Date.now();
      });
    return this.trial;
  }

  /** False for a server that reports about as many input tokens for a tiny prompt: its counts mean nothing. */
  async countsTokens(context: CallContext, reported: number): Promise<boolean> {
    this.trialTokens ??= (await this.tryOut(context))?.input;
    return (this.trialTokens ?? 0) < reported / 2;
  }

  private async sendTrial(context: CallContext): Promise<Reply | undefined> {
    const { client } = this;
    const sent = context.step.role === 'embedder' ? client.embed(['OK'], TRIAL_MS) : client.chat(TRIAL, [], TRIAL_MS);
    const response = await sent.catch(() => undefined);
    if (!response) return undefined;
    this.successes++;
    charge(context, response.replies);
    return response.replies[0];
  }

  private async pauseIfSilent({ gate, step }: CallContext): Promise<void> {
    const { epoch } = gate.control;
    if (await gate.meter.hasBought(step.role)) return;
    for (let look = 1; this.successes === 0 && gate.control.epoch === epoch; look++) {
      await sleep(LOOK_MS, undefined, { ref: false });
      if (this.lastFault ? look < LOOKS_AT_FAULTS : look % LOOKS_AT_FAULTS !== 1) continue;
      // A first reply may just be slow. Any answer to the model list shows that a server is there.
      const fault = this.successes === 0 && (this.lastFault ?? (await this.listFault()));
      if (!fault || this.successes > 0 || gate.control.epoch !== epoch) continue;
      const where = `The model ${this.name} at ${this.client.server.baseUrl}`;
      await gate.raise({
        reason: `${where} has never answered (${fault}). Start its server and resume, or correct its URL${NEW_RUN}.`,
      });
      return;
    }
  }

  private listFault(): Promise<string | undefined> {
    return this.client.listModels(LIST_MS).then(
      () => undefined,
      (error: Partial<APIError>) => (error.status ? undefined : error.message),
    );
  }
}
