/** Providers may enforce a minute's limit by the second, so a burst makes up for a late timer and no more. */
const BURST_MS = 200;

/** Spreads requests, or tokens, evenly over time. */
export class TokenBucket {
  private perMinute = Infinity;
  /** What has been used and not yet earned. Down to a burst's worth below zero. */
  private debt = 0;
  private at = 0;

  setRate(perMinute: number, now: number): void {
    this.earn(now);
    this.perMinute = perMinute;
  }

  waitMs(now: number): number {
    this.earn(now);
    if (this.perMinute === 0) return Infinity;
    return this.debt <= 0 ? 0 : (this.debt * 60_000) / this.perMinute;
  }

  /** A negative amount gives back what an estimate had in excess. */
  use(amount: number): void {
    if (this.perMinute !== Infinity) this.debt += amount;
  }

  private earn(now: number): void {
    const perMs = this.perMinute / 60_000;
    this.debt = perMs === Infinity ? 0 : Math.max(-perMs * BURST_MS, this.debt - perMs * (now - this.at));
    this.at = now;
  }
}
