import { randomUUID } from 'node:crypto';
import { coalesced } from '../../store/coalesced';
import {
  deletePresence,
  HOST,
  hasExited,
  isLive,
  type Presence,
  readPresence,
  readPresences,
  writePresence,
} from '../../store/fleet/presence';
import type { Store } from '../../store/store';
import { readManualLimits } from '../quota/manual-limits';
import { ModelQuota } from '../quota/model-quota';

const BUSY_INTERVAL_MS = 450;
const IDLE_INTERVAL_MS = 2500;
const TROUBLE_MS = 15_000;
/** After the store was away, the others need this long to show that they are still there. */
const GRACE_MS = 6000;
const FORGET_MS = 3_600_000;

/** One worker's view of the others. They share the quota through it, with no leader. */
export class Board {
  readonly id: string = randomUUID().slice(0, 13);
  readonly queues: string[] = [];
  oldestClaim = 0;
  private readonly quotas = new Map<string, ModelQuota>();
  private readonly troubles = new Map<string, { message: string; at: number }>();
  private peers: Presence[] = [];
  private exchangedAt = Date.now();
  private trustSilenceAt = 0;
  private left = false;

  constructor(private readonly store: Store) {}

  quota(model: string): ModelQuota {
    const quota = this.quotas.get(model) ?? new ModelQuota(() => void this.exchange().catch(() => {}));
    this.quotas.set(model, quota);
    return quota;
  }

  /** The most calls at a time that any worker allows the model. */
  concurrency(model: string): number {
    const slots = this.peers.map(({ stakes }) => stakes[model]?.slots ?? 0);
    return slots.reduce((sum, each) => sum + each, this.quotas.get(model)?.stake().slots ?? 0);
  }

  report(run: string, message: string): void {
    this.troubles.set(run, { message, at: Date.now() });
  }

  /** Another worker's presence, unless it is gone. */
  async peer(id: string): Promise<Presence | undefined> {
    const presence = await readPresence(this.store, id);
    return presence && this.counts(presence) ? presence : undefined;
  }

  async tick(): Promise<void> {
    const busy = [...this.quotas.values()].some((quota) => quota.stake().active);
    if (Date.now() - this.exchangedAt >= (busy ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS)) await this.exchange();
  }

  /** Writes before it reads: of two workers that take the same share at once, at least one sees the other. */
  readonly exchange: () => Promise<void> = coalesced(async () => {
    if (this.left) return;
    const startedAt = Date.now();
    await writePresence(this.store, this.id, this.presence());
    const [all, manual] = await Promise.all([readPresences(this.store), readManualLimits(this.store)]);
    if (Date.now() - this.exchangedAt > GRACE_MS) this.trustSilenceAt = Date.now() + GRACE_MS;
    this.exchangedAt = startedAt;

    all.delete(this.id);
    const peers = [...all].filter(([, presence]) => this.counts(presence));
    this.peers = peers.map(([, presence]) => presence);
    for (const [model, quota] of this.quotas) {
      const others = peers.flatMap(([id, { stakes }]) =>
        stakes[model] ? [{ ...stakes[model], first: id < this.id }] : [],
      );
      quota.settle(others, manual[model] ?? {});
    }
    for (const [id, presence] of all) {
      if (hasExited(presence) || Date.now() - presence.at > FORGET_MS) await deletePresence(this.store, id);
    }
  });

  async leave(): Promise<void> {
    this.left = true;
    await this.exchange();
    await deletePresence(this.store, this.id);
  }

  private counts(presence: Presence): boolean {
    const wasAway = Date.now() < this.trustSilenceAt || Date.now() - this.exchangedAt > GRACE_MS;
    return isLive(presence) || (wasAway && !hasExited(presence));
  }

  private presence(): Presence {
    const at = Date.now();
    for (const [run, trouble] of this.troubles) if (at - trouble.at > TROUBLE_MS) this.troubles.delete(run);
    return {
      at,
      host: HOST,
      pid: process.pid,
      queues: this.queues,
      oldestClaim: this.oldestClaim,
      stakes: Object.fromEntries([...this.quotas].map(([model, quota]) => [model, quota.announce()])),
      troubles: Object.fromEntries([...this.troubles].map(([run, { message }]) => [run, message])),
    };
  }
}
