import type { Lease, QuotaRequest } from '../../core/lease';
import { type Limits, limitsInForce, lowestLimits } from '../../core/model';
import { type LeasePart, Use } from '../lease/lease-part';
import type { CallContext } from '../pipeline/call';
import { AdaptiveRate } from './adaptive-rate';
import { type Applicant, Limiter } from './limiter';

/** A little under the limit, since requests do not arrive as evenly as they leave. */
const HEADROOM = 0.985;
/** A worker with no share starts no call, but must be able to finish those that it is retrying, which hold slots. */
const LEAVING_FRACTION = 0.1;
/** The first reply names the provider's limits, or a bad key. Until then, or for this long, only a few calls go. */
const FIRST_CALLS = { count: 8, ms: 1000 };

type Caller = Pick<CallContext, 'step' | 'gate' | 'stop'>;

const applicantOf = ({ step: { run, order }, stop: { signal } }: Caller): Applicant => ({ run, order, signal });

/** This worker's share of one quota, as its lease gives it. */
export class ModelQuota implements LeasePart {
  readonly limiter: Limiter = new Limiter();
  private readonly adaptiveRate = new AdaptiveRate();
  /** The runs that have calls for it, once for each model entry that they call. */
  private readonly users = new Map<string, Pick<Caller, 'gate'> & { model: string; use: Use }>();
  private learned: Limits = {};
  private grant: Lease['quotas'][string] | undefined;
  private rates = { rpm: Infinity, tpm: Infinity };
  private cautiousUntil = Infinity;

  constructor(
    private readonly key: string,
    private readonly renewSoon: () => void,
  ) {}

  /** Waits for a slot, and until the rates allow a call of this many tokens. Returns the function that frees the slot. */
  async turn(caller: Caller, tokens: number): Promise<() => void> {
    const { gate, step } = caller;
    const name = `${step.run} ${step.model}`;
    const user = this.users.get(name) ?? { gate, model: step.model, use: new Use() };
    if (!this.users.has(name)) {
      this.users.set(name, user);
      this.apply();
      this.renewSoon();
    }
    await this.limiter.turn(applicantOf(caller), tokens).finally(user.use.begin());
    const endUse = user.use.begin();
    return () => {
      endUse();
      this.limiter.release();
    };
  }

  /** A turn at the rates alone, for a call that has its slot. */
  nextTry(caller: Caller, tokens: number): Promise<void> {
    return this.limiter.turn(applicantOf(caller), tokens, true);
  }

  /** Learns from whether the provider accepted a request, and from what it said of its limits. */
  learn(accepted: boolean, { rpm = this.learned.rpm, tpm = this.learned.tpm }: Limits): void {
    const isNews = rpm !== this.learned.rpm || tpm !== this.learned.tpm || this.cautiousUntil > 0;
    // A refusal that names a new limit is explained by it.
    const rateChanged = !isNews && this.adaptiveRate.note(accepted, performance.now());
    if (!isNews && !rateChanged) return;
    this.learned = { rpm, tpm };
    this.cautiousUntil = 0;
    this.apply();
  }

  ask({ quotas }: { quotas: Record<string, QuotaRequest> }): void {
    for (const [name, { use }] of this.users) if (use.isIdle) this.users.delete(name);
    if (this.users.size > 0) {
      const { slots = 0, fraction = 0 } = this.grant ?? {};
      const held = { slots: Math.max(slots, this.limiter.inFlight), fraction };
      quotas[this.key] = { sources: this.sources(), learned: this.learned, held };
    } else this.take(undefined);
  }

  take(lease: Pick<Lease, 'quotas'> | undefined): void {
    this.grant = lease?.quotas[this.key];
    if (this.grant?.slots && this.cautiousUntil === Infinity) {
      this.cautiousUntil = performance.now() + FIRST_CALLS.ms;
      setTimeout(() => this.apply(), FIRST_CALLS.ms + 1).unref();
    }
    this.apply();
  }

  private sources(): QuotaRequest['sources'] {
    return [...this.users.values()].map(({ gate, model }) => ({ model, ...gate.limitsOf(model) }));
  }

  /** A lower limit that this worker knows of holds at once, before the next lease has it. */
  private apply(): void {
    const { slots = 0, fraction = 0, whole = {} } = this.grant ?? {};
    const known = limitsInForce(this.sources(), [this.learned]);
    const { rpm = Infinity, tpm = Infinity } = lowestLimits([whole, known]);
    const part = (fraction || LEAVING_FRACTION) * HEADROOM;
    // While idle, the last rates stay, so that the latest calls still count against the next ones.
    if (this.users.size > 0) this.rates = { rpm: Math.min(rpm * part, this.adaptiveRate.rpm), tpm: tpm * part };
    const concurrency = Math.min(slots, performance.now() < this.cautiousUntil ? FIRST_CALLS.count : Infinity);
    this.limiter.allow({ concurrency, ...this.rates });
  }
}
