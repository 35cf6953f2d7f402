const WINDOW = { leastMs: 1000, leastReplies: 10, mostMs: 15_000 };
/** Below this share, refusals may be chance, and slowing down would not stop them. */
const TOO_MANY_REFUSED = 0.1;
const FEW_REFUSED = 0.01;

/** The requests a minute that this worker gets through, for providers that refuse without naming their limit. */
export class AdaptiveRate {
  rpm = Infinity;
  private since: number | undefined;
  private accepted = 0;
  private refused = 0;
  private calmWindows = 0;

  /** True when the rate has changed. */
  note(wasAccepted: boolean, now: number): boolean {
    this.since ??= now;
    if (wasAccepted) this.accepted++;
    else this.refused++;
    const elapsedMs = now - this.since;
    const replies = this.accepted + this.refused;
    if (elapsedMs < (replies < WINDOW.leastReplies ? WINDOW.mostMs : WINDOW.leastMs)) return false;

    const before = this.rpm;
    const achieved = (Math.max(1, this.accepted) * 60_000) / elapsedMs;
    const refusedShare = this.refused / replies;
    this.calmWindows = refusedShare <= FEW_REFUSED ? this.calmWindows + 1 : 0;
    if (refusedShare > TOO_MANY_REFUSED) this.rpm = before === Infinity ? achieved : Math.max(achieved, before / 2);
    // Ever faster while all is calm, so that a passing squeeze is soon forgotten.
    else this.rpm *= 1 + Math.min(0.01 * this.calmWindows, 0.5);
    this.since = now;
    this.accepted = 0;
    this.refused = 0;
    return this.rpm !== before;
  }
}
