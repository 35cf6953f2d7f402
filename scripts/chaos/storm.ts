import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil } from '../../infra/wait-until';
import type { Lab } from '../../test/support/lab';
import { CallWatch } from './call-watch';
import type { Cluster } from './cluster';
import type { Round } from './schedule';
import type { ChaosReport } from './verdict';

export const CONCURRENCY = 32;
export const SPELL_MS = 1500;
/** The kills are spread over this share of the calls, which leaves the last one something to disturb. */
const STORMY_SHARE = 0.8;
/** The most that a kill waits for the run's progress: the first of a round, and the others. */
const LULL_MS = { first: 4000, later: 500 };
const STANDSTILL_MS = 180_000;

type Dealt = Pick<ChaosReport, 'killed' | 'spells' | 'allowedTwice' | 'callsAtLastKill'>;

export function count(counts: Record<string, number>, key: string): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

/** Deals a schedule's kills and spells to a cluster, and sees its run to the end. */
export class Storm {
  private readonly dealt: Dealt = { killed: {}, spells: {}, allowedTwice: 0, callsAtLastKill: 0 };
  private readonly watch: CallWatch;
  private inSpell = false;

  constructor(
    private readonly lab: Lab,
    private readonly cluster: Cluster,
    private readonly log: (line: string) => void,
  ) {
    this.watch = new CallWatch(lab, () => cluster.isWhole && !this.inSpell);
  }

  async deal(rounds: Round[], calmCalls: number): Promise<Dealt & Pick<ChaosReport, 'longestGapSeconds'>> {
    const { lab, cluster, watch } = this;
    const callsPerKill = (STORMY_SHARE * calmCalls) / (rounds.flatMap(({ kills }) => kills).length + 1);
    try {
      watch.allowedCalls = callsPerKill;
      await this.untilRecovered();
      for (const [index, { kills, spell }] of rounds.entries()) {
        await this.dealKills(kills, callsPerKill);
        await this.untilRecovered();
        await this.dealSpell(spell);
        await this.untilRecovered();
        const gap = (watch.longestGapMs / 1000).toFixed(1);
        this.log(`Round ${index + 1} of ${rounds.length}: ${await lab.served()} calls so far; longest gap ${gap} s`);
      }
      watch.allowedCalls = Infinity;
      while (!cluster.finished) await this.untilMoreCalls(1);
    } finally {
      await watch.stop();
    }
    return { ...this.dealt, longestGapSeconds: Math.round(watch.longestGapMs / 100) / 10 };
  }

  private async dealKills(kills: Round['kills'], callsPerKill: number): Promise<void> {
    const { lab, cluster, watch, dealt } = this;
    const left = [...kills];
    // A victim that is still away keeps nobody else waiting.
    const next = (): Round['kills'][number] | undefined => left.find(({ victim }) => cluster.isAtWork(victim));
    while (left.length > 0) {
      const lullMs = left.length === kills.length ? LULL_MS.first : LULL_MS.later;
      await waitUntil(async () => (await lab.served()) >= watch.allowedCalls, lullMs);
      await lab.until('a victim to be back', () => Boolean(cluster.finished ?? next()), STANDSTILL_MS);
      const { inFlight, served } = await lab.server.stats();
      if (cluster.finished) return;
      const kill = next();
      if (!kill) continue;

      // Replies cannot be stored while S3 is away.
      dealt.allowedTwice += inFlight + served - watch.servedAt((cluster.storeDownSince ?? performance.now()) - 1000);
      dealt.callsAtLastKill = served;
      cluster.kill(kill.victim, kill.draw);
      count(dealt.killed, kill.victim);
      left.splice(left.indexOf(kill), 1);
      watch.allowedCalls += callsPerKill;
      this.log(`Killed ${kill.victim} after ${served} calls`);
    }
  }

  private async dealSpell({ mode, draw }: Round['spell']): Promise<void> {
    const { lab } = this;
    await lab.script({ mode });
    const { requests } = await lab.server.stats();
    const isMet = async (): Promise<boolean> => (await lab.server.stats()).requests > requests;
    // The spell starts with the first request that meets it. Until then, a wait for calls is a gap like any other.
    await lab.until('a call', async () => Boolean(this.cluster.finished) || (await isMet()), STANDSTILL_MS);
    this.inSpell = true;
    await sleep(SPELL_MS * (1 + draw));
    await lab.script({ mode: 'normal' });
    this.inSpell = false;
    if (await isMet()) count(this.dealt.spells, mode);
    this.log(`The model's server was in the mode "${mode}"`);
  }

  /** More replies than can have been in flight show that the run itself is calling again. */
  private async untilRecovered(): Promise<void> {
    await this.cluster.untilWhole();
    await this.untilMoreCalls(CONCURRENCY + 1);
  }

  private async untilMoreCalls(calls: number): Promise<void> {
    const { lab, cluster } = this;
    const due = (await lab.served()) + calls;
    await lab.until('calls', async () => Boolean(cluster.finished) || (await lab.served()) >= due, STANDSTILL_MS);
  }
}
