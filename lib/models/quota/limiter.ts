import type { Limits } from '../../core/model';
import type { Origin } from '../../core/steps';
import { TokenBucket } from './token-bucket';

/** Who waits for a turn. It leaves the line when its signal aborts. */
export interface Applicant extends Pick<Origin, 'run' | 'order'> {
  signal: AbortSignal;
}

interface Waiter {
  applicant: Applicant;
  tokens: number;
  hasSlot: boolean;
  resolve(): void;
  reject(reason: unknown): void;
}

/** Gives out turns within one process: to the runs in rotation, and within a run to the earliest question. */
export class Limiter {
  inFlight = 0;
  private concurrency = 0;
  private readonly requests = new TokenBucket();
  private readonly tokens = new TokenBucket();
  /** In the order of the rotation. No line is empty. */
  private readonly lines = new Map<string, Waiter[]>();
  private retrying: Waiter[] = [];
  private readonly watched = new WeakSet<AbortSignal>();
  private timer: NodeJS.Timeout | undefined;

  allow({ concurrency, rpm, tpm }: Required<Limits>): void {
    const now = performance.now();
    this.concurrency = concurrency;
    this.requests.setRate(rpm, now);
    this.tokens.setRate(tpm, now);
    clearTimeout(this.timer);
    this.timer = undefined;
    this.dispatch();
  }

  /** Resolves with a slot, which `release` gives back. With `hasSlot`, the applicant has its slot already, and waits for the rates alone. */
  turn(applicant: Applicant, tokens = 0, hasSlot = false): Promise<void> {
    const { signal } = applicant;
    if (!this.watched.has(signal)) signal.addEventListener('abort', () => this.dismiss(applicant), { once: true });
    this.watched.add(signal);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const waiter = { applicant, tokens, hasSlot, resolve, reject };
      if (hasSlot) this.retrying.push(waiter);
      else {
        const line = this.lines.get(applicant.run) ?? [];
        line.splice(line.findLastIndex((other) => other.applicant.order <= applicant.order) + 1, 0, waiter);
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

  private dismiss({ run, signal }: Applicant): void {
    const stays = (waiter: Waiter): boolean => {
      if (waiter.applicant.signal === signal) waiter.reject(signal.reason);
      return waiter.applicant.signal !== signal;
    };
    this.retrying = this.retrying.filter(stays);
    const line = this.lines.get(run)?.filter(stays);
    if (line?.length) this.lines.set(run, line);
    else this.lines.delete(run);
  }

  private dispatch(): void {
    while (!this.timer && (this.retrying.length > 0 || (this.lines.size > 0 && this.inFlight < this.concurrency))) {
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
      const waiter = this.retrying.shift() ?? this.nextInLine();
      if (!waiter.hasSlot) this.inFlight++;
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
