/** A worker queues at most as many requests as it has started in this time. */
const LOOKAHEAD_MS = 5000;

/** One step's part of a backlog. */
export interface StepBacklog {
  /** How many of its requests still need a turn. */
  setWaiting(count: number): void;
  started(count: number): void;
  end(): void;
}

/**
 * Decides when a worker takes another step from a model's task queue: only when it will soon have turns for it. The
 * other steps wait in the queue, where they need no heartbeats and any worker may take them.
 */
export class Backlog {
  private waiting = 0;
  private steps = 0;
  /** Permits that are out, each for a running step or for a poll that may bring one. */
  private permits = 0;
  /** The most requests that a step has had lately, which is what a poll may bring. Until known, one poll goes at a time. */
  private largest: number | undefined;
  /** The requests that got their turn lately, by the second. */
  private readonly recent = new Map<number, number>();
  private readonly askers = new Set<() => void>();

  /** Resolves when one more step may be polled for. */
  reserve(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      this.askers.add(resolve);
      signal.addEventListener('abort', () => this.askers.delete(resolve) && reject(signal.reason), { once: true });
      this.change(0);
    });
  }

  release(): void {
    this.permits--;
    this.change(0);
  }

  enter(size: number): StepBacklog {
    let own = size;
    this.steps++;
    this.largest = Math.max(size, 0.9 * (this.largest ?? 0));
    const setWaiting = (count: number, passed = 0): void => {
      const difference = count - own;
      own = count;
      this.change(difference, passed);
    };
    this.change(size);
    return {
      setWaiting: (count) => setWaiting(count),
      started: (count) => setWaiting(Math.max(0, own - count), count),
      end: () => {
        this.steps--;
        // What never needed a turn was stored. It counts as started, so that a replay takes many steps at once.
        setWaiting(0, own);
      },
    };
  }

  private change(difference: number, passed = 0): void {
    const second = Math.floor(performance.now() / 1000);
    this.waiting += difference;
    this.recent.set(second, (this.recent.get(second) ?? 0) + passed);
    let room = 0;
    for (const [at, count] of this.recent) {
      if (at < second - LOOKAHEAD_MS / 1000) this.recent.delete(at);
      else room += count;
    }
    for (const grant of this.askers) {
      if (this.waiting + Math.max(0, this.permits - this.steps) * (this.largest ?? Number.MAX_SAFE_INTEGER) > room)
        return;
      this.askers.delete(grant);
      this.permits++;
      grant();
    }
  }
}
