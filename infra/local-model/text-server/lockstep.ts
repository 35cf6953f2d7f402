/**
 * Keeps the replies that are being written in step. The engine computes tokens in one pass over the weights only if they
 * are asked for together, and in the order of their slots. Otherwise each takes a pass of its own.
 */
export class Lockstep {
  /** By slot, the function that lets a reply go on, or nothing while it is at work. */
  private readonly members = new Map<number, (() => void) | undefined>();

  /** Resolves once every member has asked. A slot becomes a member by asking. */
  next(slot: number): Promise<void> {
    return new Promise((resolve) => {
      this.members.set(slot, resolve);
      // Not at once, or the member that asks last would always go on last.
      setImmediate(() => this.releaseIfAllWait());
    });
  }

  leave(slot: number): void {
    this.members.delete(slot);
    setImmediate(() => this.releaseIfAllWait());
  }

  private releaseIfAllWait(): void {
    if ([...this.members.values()].includes(undefined)) return;
    for (const [slot, release] of [...this.members].sort(([a], [b]) => a - b)) {
      this.members.set(slot, undefined);
      release?.();
    }
  }
}
