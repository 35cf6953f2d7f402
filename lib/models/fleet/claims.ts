import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../store/store';
import type { Board } from './board';

const MARKER = /^busy\.([\w-]+)\.(\d+)$/;
const LONGEST_WAIT_MS = 2000;

interface Claim {
  holders: number;
  /** Resolves to the marker's number. */
  taken: Promise<number>;
  abandon: AbortController;
  /** The end of the line of those who work alone. */
  line: Promise<unknown>;
}

/**
 * Keeps two workers from making the same thing at once. A worker writes a marker under the work's prefix, then lists
 * it, and steps back if a live worker has one there too. A claim only saves money: no result depends on it.
 */
export class Claims {
  private readonly claims = new Map<string, Claim>();
  private readonly numbers = new Set<number>();
  private nextNumber = 0;

  constructor(
    private readonly store: Store,
    private readonly board: Board,
  ) {}

  /** This worker's other steps may work under the prefix at the same time. */
  shared<T>(prefix: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.holding(prefix, signal, work);
  }

  alone<T>(prefix: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.holding(prefix, signal, (claim) => {
      const done = claim.line.then(() => signal.throwIfAborted()).then(work);
      claim.line = done.catch(() => {});
      return done;
    });
  }

  private async holding<T>(prefix: string, signal: AbortSignal, work: (claim: Claim) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    let claim = this.claims.get(prefix);
    if (!claim) {
      const abandon = new AbortController();
      claim = { holders: 0, taken: this.take(prefix, abandon.signal), abandon, line: Promise.resolve() };
      this.claims.set(prefix, claim);
    }
    const { taken } = claim;
    claim.holders++;
    try {
      await new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason), { once: true });
        taken.then(resolve, reject);
      });
      return await work(claim);
    } finally {
      if (--claim.holders === 0) {
        this.claims.delete(prefix);
        claim.abandon.abort(null);
        taken.then((number) => this.unmark(prefix, number)).catch(() => {});
      }
    }
  }

  private async take(prefix: string, signal: AbortSignal): Promise<number> {
    for (let waitMs = 50; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      const number = this.nextNumber++;
      this.numbers.add(number);
      let contested = true;
      try {
        await this.store.put(this.markerKey(prefix, number), new Uint8Array(), { sync: false });
        contested = await this.isContested(prefix);
      } finally {
        if (contested) await this.unmark(prefix, number);
      }
      if (!contested) return number;
      do await sleep(waitMs * (0.5 + Math.random()), undefined, { signal });
      while (await this.isContested(prefix));
    }
  }

  private async isContested(prefix: string): Promise<boolean> {
    for (const name of await this.store.list(prefix)) {
      const [, worker, number] = MARKER.exec(name) ?? [];
      if (!worker || worker === this.board.id) continue;
      const peer = await this.board.peer(worker);
      if (peer && Number(number) >= peer.oldestClaim) return true;
      await this.store.delete(`${prefix}/${name}`);
    }
    return false;
  }

  private unmark(prefix: string, number: number): Promise<void> {
    this.numbers.delete(number);
    this.board.oldestClaim = this.numbers.values().next().value ?? this.nextNumber;
    return this.store.delete(this.markerKey(prefix, number));
  }

  private markerKey(prefix: string, number: number): string {
    return `${prefix}/busy.${this.board.id}.${number}`;
  }
}
