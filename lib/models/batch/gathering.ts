const QUIET_MS = 900;
const LONGEST_MS = 60_000;

/** Holds a run's pending steps back while more keep coming, so that many questions share a batch. */
export class Gathering {
  private seen = new Set<string>();
  private grewAt = 0;
  private since: number | undefined;

  /** The more batches are out, the longer a lull it takes: providers limit the batches an hour. */
  isOver(names: string[], batchesOut: number): boolean {
    const now = Date.now();
    if (names.some((name) => !this.seen.has(name))) {
      this.grewAt = now;
      this.since ??= now;
    }
    this.seen = new Set(names);
    const isOver = now - this.grewAt >= QUIET_MS * (1 + batchesOut) || now - (this.since ?? 0) >= LONGEST_MS;
    if (isOver) this.since = undefined;
    return isOver && names.length > 0;
  }
}
