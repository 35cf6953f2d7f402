import { EventEmitter, once } from 'node:events';
import type { Claimed, Lease, LeaseRequest } from '../../core/lease';
import { digest } from '../../store/digest';
import { type LeasePart, Use } from './lease-part';

export interface Claim {
  /** A kind of work that some workers share, such as one model's calls. */
  area: string;
  /** The piece of work, such as one reply cache. */
  name: string;
  signal: AbortSignal;
  /** Called when another worker has it, before waiting for that one. */
  onTaken?(): void;
}

interface Area {
  /** How many steps hold or want each name. */
  wanted: Map<string, number>;
  asked: Claimed;
  /** Undefined until the coordinator has answered, and while another worker has the whole area. */
  granted?: Claimed;
  use: Use;
}

/**
 * Keeps two workers from making the same thing at once. A worker that is alone in an area is granted all of it, and
 * then asks for nothing. A claim only saves money: no result depends on it.
 */
export class Claims implements LeasePart {
  private readonly areas = new Map<string, Area>();
  private readonly leases = new EventEmitter().setMaxListeners(0);
  private readonly lines = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: string,
    private readonly renewSoon: () => void,
  ) {}

  /** Waits for the claim, which this worker's other steps may hold too. Returns the function that gives it up. */
  async acquire(claim: Claim): Promise<() => void> {
    const [key, name] = [digest(`${this.store} ${claim.area}`).slice(0, 12), digest(claim.name).slice(0, 12)];
    const area: Area = this.areas.get(key) ?? { wanted: new Map(), asked: [], use: new Use() };
    const has = (claimed: Claimed = []): boolean => claimed === 'all' || claimed.includes(name);
    this.areas.set(key, area);
    area.wanted.set(name, (area.wanted.get(name) ?? 0) + 1);
    const endUse = area.use.begin();
    const release = (): void => {
      endUse();
      area.wanted.set(name, (area.wanted.get(name) ?? 1) - 1);
      if (area.wanted.get(name) === 0 && area.wanted.delete(name) && area.granted !== 'all') this.renewSoon();
    };
    if (!has(area.granted)) this.renewSoon();
    while (!has(area.granted)) {
      await once(this.leases, 'lease', { signal: claim.signal }).catch((error: unknown) => {
        release();
        throw error;
      });
      if (area.granted && !has(area.granted) && has(area.asked)) claim.onTaken?.();
    }
    return release;
  }

  /** Does `work` under the claim, when this worker's earlier work under it has ended. */
  async exclusively<T>(claim: Claim, work: () => Promise<T>): Promise<T> {
    const release = await this.acquire(claim);
    const done = (this.lines.get(claim.name) ?? Promise.resolve()).then(() => claim.signal.throwIfAborted()).then(work);
    const end = done.catch(() => {});
    this.lines.set(claim.name, end);
    return done.finally(() => {
      if (this.lines.get(claim.name) === end) this.lines.delete(claim.name);
      release();
    });
  }

  ask({ claims }: LeaseRequest): void {
    for (const [key, area] of this.areas) {
      if (area.use.isIdle) this.areas.delete(key);
      else {
        if (area.granted !== 'all') area.granted = area.granted?.filter((name) => area.wanted.has(name));
        area.asked = area.granted === 'all' ? 'all' : [...area.wanted.keys()];
        claims[key] = area.asked;
      }
    }
  }

  take(lease: Lease | undefined): void {
    for (const [key, area] of this.areas) area.granted = lease?.claims[key];
    this.leases.emit('lease');
  }
}
