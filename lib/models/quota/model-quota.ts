import type { Limits } from '../../core/model';
import type { Stake } from '../../store/fleet/presence';
import { AdaptiveRate } from './adaptive-rate';
import { type Allowance, type Applicant, Limiter } from './limiter';
import { fairShare, lowestLimits, type PeerStake, type Share, unheld, wholeQuota } from './shares';

/** A little under the limit, since requests do not arrive as evenly as they leave. */
const HEADROOM = 0.985;
/** A worker with no share starts no call, but must be able to finish those that it is retrying, which hold slots. */
const LEAVING_FRACTION = 0.1;
const ACTIVE_MS = 1000;
/** The first reply names the provider's limits, or a bad key. Until then, or for this long, only a few calls go. */
const FIRST_CALLS = { count: 8, ms: 1000 };

/** This worker's share of one model's quota. */
export class ModelQuota {
  readonly limiter: Limiter = new Limiter();
  private readonly adaptiveRate = new AdaptiveRate();
  private readonly applicants = new Map<Applicant, Limits>();
  private wanted: Limits = {};
  private learned: Limits = {};
  private manual: Limits = {};
  private peers: PeerStake[] = [];
  private announced: Share = { slots: 0, fraction: 0 };
  private held: Share = { slots: 0, fraction: 0 };
  private activeAt = -Infinity;
  private cautiousUntil = Infinity;

  /** `hurry` asks for an exchange with the other workers ahead of time. */
  constructor(private readonly hurry: () => void) {}

  /** Counts the applicant's limits in, and this worker as active, until `work` ends. */
  async serving<T>(applicant: Applicant, limits: Limits, work: () => Promise<T>): Promise<T> {
    const before = JSON.stringify([this.isActive(), this.wanted]);
    applicant.signal.addEventListener('abort', () => this.limiter.dismiss(applicant), { once: true });
    this.applicants.set(applicant, limits);
    this.cautiousUntil = Math.min(this.cautiousUntil, performance.now() + FIRST_CALLS.ms);
    this.wanted = lowestLimits([...new Set(this.applicants.values())]);
    if (JSON.stringify([true, this.wanted]) !== before) {
      this.apply();
      this.hurry();
    }
    try {
      return await work();
    } finally {
      this.applicants.delete(applicant);
      this.activeAt = performance.now();
    }
  }

  /** Hears how a request fared, and what the reply said of the provider's limits. */
  hear(accepted: boolean, { rpm = this.learned.rpm, tpm = this.learned.tpm }: Limits): void {
    const isNews = rpm !== this.learned.rpm || tpm !== this.learned.tpm || this.cautiousUntil > 0;
    // A refusal that names a new limit is explained by it.
    const rateChanged = !isNews && this.adaptiveRate.note(accepted, performance.now());
    if (!isNews && !rateChanged) return;
    this.learned = { rpm, tpm };
    this.cautiousUntil = 0;
    this.apply();
  }

  stake(): Stake {
    const { slots, fraction } = this.announced;
    const { wanted, learned } = this;
    return { active: this.isActive(), wanted, learned, slots: Math.max(slots, this.limiter.inFlight), fraction };
  }

  /** The stake to show the others. A smaller share holds at once; a larger one only after `settle`. */
  announce(): Stake {
    if (this.applicants.size > 0) this.wanted = lowestLimits([...new Set(this.applicants.values())]);
    this.announced = this.due();
    const { slots, fraction } = this.announced;
    this.held = { slots: Math.min(slots, this.held.slots), fraction: Math.min(fraction, this.held.fraction) };
    this.apply();
    return this.stake();
  }

  settle(peers: PeerStake[], manual: Limits): void {
    this.peers = peers;
    this.manual = manual;
    this.held = unheld(this.announced, peers, this.whole().concurrency);
    this.apply();
    const { slots, fraction } = this.due();
    if (slots !== this.announced.slots || Math.abs(fraction - this.announced.fraction) > 0.01) this.hurry();
  }

  private due(): Share {
    const { concurrency } = this.whole();
    return unheld(fairShare(this.isActive(), this.peers, concurrency), this.peers, concurrency);
  }

  private whole(): Allowance {
    const { wanted, learned } = this;
    return wholeQuota([{ wanted, learned }, ...this.peers.filter(({ active }) => active)], this.manual);
  }

  private isActive(): boolean {
    return this.applicants.size > 0 || performance.now() - this.activeAt < ACTIVE_MS;
  }

  private apply(): void {
    const whole = this.whole();
    const { slots, fraction } = unheld(this.held, this.peers, whole.concurrency);
    const partOf = (rate: number): number =>
      rate === Infinity ? rate : rate * (slots === 0 ? LEAVING_FRACTION : fraction) * HEADROOM;
    this.limiter.allow({
      concurrency: Math.min(slots, performance.now() < this.cautiousUntil ? FIRST_CALLS.count : Infinity),
      rpm: Math.min(partOf(whole.rpm), this.adaptiveRate.rpm),
      tpm: partOf(whole.tpm),
    });
  }
}
