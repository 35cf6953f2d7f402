import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/failure';
import { LEASE_MS, type Lease, type LeaseRequest, RENEW_MS } from '../../core/lease';
import { coalesced } from '../../store/coalesced';
import { hasExited } from '../../store/worker-id';
import type { LeasePart } from './lease-part';

/** Between two renewals, for each worker that there is. All workers together then ask at most 20 times a second. */
const GAP_PER_WORKER_MS = 50;
/** While something changes hands, and after a failure. A change that lasts longer is waited for at the usual pace. */
const HURRY = { ms: 500, mostTimes: 14 };

/** Keeps one worker's lease. A worker with nothing to do holds none, and asks nothing of Temporal or the store. */
export class LeaseHolder {
  readonly parts: LeasePart[] = [];
  readonly queues: string[] = [];
  /** Undefined while it has none. */
  lease: Lease | undefined;
  /** Why the last renewal failed. */
  fault: string | undefined;
  private request: ((request: LeaseRequest) => Promise<Lease>) | undefined;
  private hasStoreChanged = false;
  private exited: string[] = [];
  private renewedAt = -Infinity;
  private validUntil = 0;
  private hurried = 0;
  private renewal: NodeJS.Timeout | undefined;
  private expiry: NodeJS.Timeout | undefined;

  constructor(readonly worker: string) {}

  /** Checks the clock too, since after a suspension a call may be due before the timer that ends the lease. */
  get isValid(): boolean {
    return performance.now() < this.validUntil;
  }

  open(request: (request: LeaseRequest) => Promise<Lease>): void {
    this.request = request;
    this.renewSoon();
  }

  readonly renewSoon = (): void => void this.renew();

  /** Has every worker read its runs' pauses, limits and spending from the store again. */
  announceStoreChange(): void {
    this.hasStoreChanged = true;
    this.renewSoon();
  }

  /** Gives the lease back, so that the others need not wait for it to run out. */
  async close(): Promise<void> {
    for (const part of this.parts.splice(0)) part.take(undefined);
    await this.renew();
    this.request = undefined;
    clearTimeout(this.renewal);
  }

  private readonly renew: () => Promise<void> = coalesced(async () => {
    await sleep(
      Math.max(0, this.renewedAt + GAP_PER_WORKER_MS * (this.lease?.workers.length ?? 1) - performance.now()),
    );
    clearTimeout(this.renewal);
    if (!this.request) return;
    const { worker, queues, exited, hasStoreChanged: storeChanged } = this;
    const request: LeaseRequest = { worker, queues, exited, storeChanged, quotas: {}, runs: {}, claims: {} };
    for (const part of this.parts) part.ask(request);
    const isIdle = [request.quotas, request.runs, request.claims].every((part) => Object.keys(part).length === 0);
    if (isIdle && !this.lease && !storeChanged) return;

    this.hasStoreChanged = false;
    this.renewedAt = performance.now();
    let waitMs = HURRY.ms;
    try {
      const lease = await this.request(request);
      this.fault = undefined;
      this.exited = lease.workers.filter(hasExited);
      this.hurried = lease.isChanging ? this.hurried + 1 : 0;
      if (this.hurried === 0 || this.hurried > HURRY.mostTimes)
        waitMs = RENEW_MS[lease.workers.length > 1 ? 'shared' : 'alone'];
      this.hold(isIdle ? undefined : lease);
      if (this.exited.length > 0) this.renewSoon();
    } catch (error) {
      this.hasStoreChanged ||= storeChanged;
      this.fault = messageOf((error as Error).cause ?? error);
      waitMs += performance.now() - this.renewedAt;
    }
    this.renewal = setTimeout(this.renewSoon, Math.max(0, this.renewedAt + waitMs - performance.now())).unref();
  });

  private hold(lease: Lease | undefined): void {
    this.lease = lease;
    this.validUntil = lease ? this.renewedAt + LEASE_MS : 0;
    clearTimeout(this.expiry);
    if (lease)
      this.expiry = setTimeout(() => this.hold(undefined), Math.max(0, this.validUntil - performance.now())).unref();
    for (const part of this.parts) part.take(lease);
  }
}
