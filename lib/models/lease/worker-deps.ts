import type { Lease, LeaseRequest } from '../../core/lease';
import { RunStore } from '../../store/runs/run-store';
import { isStoreFull, type Store } from '../../store/store';
import { type Endpoint, quotaKey } from '../endpoint';
import { OpenReplyCaches } from '../open-reply-caches';
import { ModelQuota } from '../quota/model-quota';
import { Claims } from './claims';
import { LeaseHolder } from './lease-holder';
import { RunGate } from './run-gate';

/** Replies and spending reach the store this often, which bounds what a killed worker loses. */
const SAVE_MS = 500;

/** What all the steps in one worker process share. */
export class WorkerDeps {
  readonly holder: LeaseHolder;
  readonly claims: Claims;
  readonly replyCaches: OpenReplyCaches;
  private readonly gates = new Map<string, RunGate>();
  private readonly quotas = new Map<string, ModelQuota>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly store: Store,
    id: string,
  ) {
    this.holder = new LeaseHolder(id);
    this.claims = new Claims(store.location, this.holder.renewSoon);
    this.replyCaches = new OpenReplyCaches(store);
    this.holder.parts.push(this.claims);
  }

  gate(run: string): RunGate {
    return this.part(this.gates, run, () => new RunGate(new RunStore(this.store, run), this.holder));
  }

  quota(endpoint: Endpoint): ModelQuota {
    const key = quotaKey(endpoint);
    return this.part(this.quotas, key, () => new ModelQuota(key, this.holder.renewSoon));
  }

  open(requestLease: (request: LeaseRequest) => Promise<Lease>): void {
    this.holder.open(requestLease);
    this.timer = setInterval(() => this.save(), SAVE_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.save();
  }

  private part<Part extends ModelQuota | RunGate>(parts: Map<string, Part>, key: string, make: () => Part): Part {
    if (!parts.has(key)) this.holder.parts.push(parts.set(key, make()).get(key) as Part);
    return parts.get(key) as Part;
  }

  /** It writes only what is new. After any fault but a full store, the next time tries again. */
  private async save(): Promise<void> {
    const gates = [...this.gates.values()];
    const writes = await Promise.allSettled([this.replyCaches.saveAll(), ...gates.map(({ meter }) => meter.flush())]);
    const full = writes.flatMap((write) => (write.status === 'rejected' ? write.reason : [])).find(isStoreFull);
    await Promise.allSettled(gates.map((gate) => full && gate.isBusy && gate.pauseIfLasting(full)));
  }
}
