import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../test/support/lab';

const LOOK_MS = 50;
const LATENCY_MS = { usual: 20, crawl: 1000 };

/** Watches the model's server: it measures the gaps in calls, and slows a run that would end before the last kill. */
export class CallWatch {
  /** Once this many calls are served, replies crawl. */
  allowedCalls = 0;
  /** The longest wait for a call, from the call before it or from when everything was back, whichever came later. */
  longestGapMs = 0;
  private readonly readings: { at: number; served: number }[] = [];
  private stopping = false;
  private readonly loop: Promise<void>;

  constructor(
    private readonly lab: Lab,
    private readonly isEverythingBack: () => boolean,
  ) {
    this.loop = this.watch();
  }

  /** The calls that had been served at this time, by `performance.now()`. */
  servedAt(time: number): number {
    return this.readings.findLast(({ at }) => at <= time)?.served ?? 0;
  }

  stop(): Promise<void> {
    this.stopping = true;
    return this.loop;
  }

  private async watch(): Promise<void> {
    let [quietSince, requestsBefore] = [performance.now(), 0];
    while (!this.stopping) {
      const { requests, served } = await this.lab.server.stats();
      const at = performance.now();
      this.readings.push({ at, served });
      if (requests > requestsBefore) this.longestGapMs = Math.max(this.longestGapMs, at - quietSince);
      if (requests > requestsBefore || !this.isEverythingBack()) quietSince = at;
      requestsBefore = requests;
      await this.lab.script({ latencyMs: served < this.allowedCalls ? LATENCY_MS.usual : LATENCY_MS.crawl });
      await sleep(LOOK_MS);
    }
  }
}
