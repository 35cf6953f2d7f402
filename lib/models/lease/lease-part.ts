import type { Lease, LeaseRequest } from '../../core/lease';

/** Something in a worker that holds a part of its lease: a quota, a run's budget, or the claims. */
export interface LeasePart {
  /** Writes what it wants into the next request, and lets go of what it leaves out. */
  ask(request: LeaseRequest): void;
  /** Undefined when the lease has run out. */
  take(lease: Lease | undefined): void;
}

/** Tells whether something is worth leasing: it is in use, or was so lately that it soon will be again. */
export class Use {
  private users = 0;
  private usedAt = -Infinity;

  constructor(private readonly lingerMs = 2500) {}

  get isIdle(): boolean {
    return this.users === 0 && performance.now() - this.usedAt > this.lingerMs;
  }

  touch(): void {
    this.usedAt = performance.now();
  }

  /** Counts it as in use until the returned function is called. */
  begin(): () => void {
    this.users++;
    return () => {
      this.users--;
      this.touch();
    };
  }
}
