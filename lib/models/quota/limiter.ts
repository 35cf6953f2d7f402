import type { Origin } from '../../core/steps';
import { TokenBucket } from './token-bucket';

/** Who waits. When its signal aborts, call `Limiter.dismiss`. */
export interface Applicant extends Pick<Origin, 'run' | 'order'> {
  signal: AbortSignal;
}

interface Waiter {
  applicant: Applicant;
  tokens: number;
  /** It has a slot from an earlier turn, and waits for the rates alone. */
  seated: boolean;
  resolve(): void;
  reject(reason: unknown): void;
}

export interface Allowance {
  concurrency: number;
  rpm: number;
  tpm: number;
}

/** Gives out turns within one process: to the runs in rotation, and within a run to the earliest question. */
export class Limiter {
  inFlight = 0;
  private concurrency = 0;
  private readonly requests = new TokenBucket();
  private readonly tokens = new TokenBucket();
  /** In the order of the rotation. No line is empty. */
  private readonly lines = new Map<string, Waiter[]>();
  private seated: Waiter[] = [];
  private timer: NodeJS.Timeout | undefined;

  allow({ concurrency, rpm, tpm }: Allowance): void {
    const now = performance.now();
    this.concurrency = concurrency;
    this.requests.setRate(rpm, now);
    this.tokens.setRate(tpm, now);
    clearTimeout(this.timer);
    this.timer = undefined;
    this.dispatch();
  }

  /** Resolves with a slot, which `release` gives back. With `seated`, the applicant has one and keeps it. */
  turn(applicant: Applicant, tokens = 0, seated = false): Promise<void> {
    return new Promise((resolve, reject) => {
      applicant.signal.throwIfAborted();
      const waiter = { applicant, tokens, seated, resolve, reject };
      if (seated) this.seated.push(waiter);
      else {
        const line = this.lines.get(applicant.run) ?? [];
        const later = line.findIndex((other) => other.applicant.order > applicant.order);
        line.splice(later < 0 ? line.length : later, 0, waiter);
        this.lines.set(applicant.run, line);
      }
      this.dispatch();
    });
  }

  release(): void {
    this.inFlight--;
    this.dispatch();
  }

  correctTokens(difference: number): void {
    this.tokens.use(difference);
  }

  dismiss(applicant: Applicant): void {
    const stays = (waiter: Waiter): boolean => {
      if (waiter.applicant === applicant) waiter.reject(applicant.signal.reason);
      return waiter.applicant !== applicant;
    };
    this.seated = this.seated.filter(stays);
    const line = this.lines.get(applicant.run)?.filter(stays);
    if (line?.length) this.lines.set(applicant.run, line);
    else this.lines.delete(applicant.run);
  }

  private dispatch(): void {
    while (!this.timer && (this.seated.length > 0 || (this.lines.size > 0 && this.inFlight < this.concurrency))) {
      const now = performance.now();
      const waitMs = Math.max(this.requests.waitMs(now), this.tokens.waitMs(now));
      if (waitMs > 0) {
        const wake = (): void => {
          this.timer = undefined;
          this.dispatch();
        };
        this.timer = setTimeout(wake, Math.min(waitMs, 1000));
        return;
      }
      const waiter = this.seated.shift() ?? this.nextInLine();
      if (!waiter.seated) this.inFlight++;
      this.requests.use(1);
      this.tokens.use(waiter.tokens);
      waiter.resolve();
    }
  }

  private nextInLine(): Waiter {
    const [run, line] = this.lines.entries().next().value as [string, Waiter[]];
    const waiter = line.shift() as Waiter;
    if (line.length === 0 || this.lines.size > 1) this.lines.delete(run);
    if (line.length > 0) this.lines.set(run, line);
    return waiter;
  }
}
