import { DEFAULT_CONCURRENCY, LIMIT_NAMES, type Limits } from '../../core/model';
import type { Stake } from '../../store/fleet/presence';
import type { Allowance } from './limiter';

export type Share = Pick<Stake, 'slots' | 'fraction'>;

/** `first`: it comes before this worker when slots do not divide evenly. */
export type PeerStake = Stake & { first: boolean };

export function lowestLimits(all: Limits[]): Limits {
  const lowest: Limits = {};
  for (const name of LIMIT_NAMES) {
    const values = all.flatMap((limits) => limits[name] ?? []);
    if (values.length > 0) lowest[name] = Math.min(...values);
  }
  return lowest;
}

/** A model's whole quota: what `vidqa limits` set, else the lowest of the active runs', and never above the provider's. */
export function wholeQuota(stakes: Pick<Stake, 'wanted' | 'learned'>[], manual: Limits): Allowance {
  const chosen = { ...lowestLimits(stakes.map(({ wanted }) => wanted)), ...manual };
  const { concurrency, rpm, tpm } = lowestLimits([chosen, ...stakes.map(({ learned }) => learned)]);
  return { concurrency: concurrency ?? DEFAULT_CONCURRENCY, rpm: rpm ?? Infinity, tpm: tpm ?? Infinity };
}

/** Equal parts for the workers that have calls to make; for all of them while none has. */
export function fairShare(active: boolean, peers: PeerStake[], concurrency: number): Share {
  const activePeers = peers.filter((peer) => peer.active);
  if (!active && activePeers.length > 0) return { slots: 0, fraction: 0 };
  const rivals = active ? activePeers : peers;
  const count = rivals.length + 1;
  const rank = rivals.filter(({ first }) => first).length;
  const slots = Math.floor(concurrency / count) + (rank < concurrency % count ? 1 : 0);
  return { slots, fraction: slots === 0 ? 0 : 1 / Math.min(count, concurrency) };
}

/** As much of `share` as the others do not hold. */
export function unheld(share: Share, peers: Share[], concurrency: number): Share {
  const left = (whole: number, part: keyof Share): number =>
    Math.max(0, Math.min(share[part], whole - peers.reduce((sum, peer) => sum + peer[part], 0)));
  return { slots: left(concurrency, 'slots'), fraction: left(1, 'fraction') };
}
