import type { Spending } from '../../core/outcome';
import type { Origin } from '../../core/steps';
import type { Role } from '../../core/tools';
import { addUsage, noUsage, type Usage } from '../../core/usage';
import { coalesced } from '../../store/coalesced';
import type { RunStore } from '../../store/runs/run-store';

export type Account = Pick<Origin, 'variant' | 'stage'> & { role: Role };

/** What this worker has spent on one run. */
export class RunMeter {
  dollars = 0;
  /** A budget must not start afresh after a power cut, so its meters are written through to the disk. */
  isDurable = false;
  private readonly spending: Spending[] = [];
  private dirty = false;

  constructor(
    private readonly run: RunStore,
    private readonly worker: string,
  ) {}

  add(account: Account, usage: Usage): void {
    addUsage(this.row(account), usage);
    this.dollars += usage.dollars ?? 0;
  }

  addCacheHits(account: Account, count: number): void {
    if (count > 0) this.row(account).cacheHits += count;
  }

  /** Whether any worker has bought a reply for the role in this run. */
  async hasBought(role: Role): Promise<boolean> {
    const meters = [...(await this.run.meters()).values()];
    return meters.some(({ spending }) => spending.some((row) => row.role === role && row.calls > 0));
  }

  /** The dollars on every meter of the run, batches' included. */
  async readAll(): Promise<Record<string, number>> {
    await this.flush();
    return Object.fromEntries([...(await this.run.meters())].map(([meter, { dollars }]) => [meter, dollars]));
  }

  readonly flush: () => Promise<void> = coalesced(async () => {
    if (!this.dirty) return;
    this.dirty = false;
    try {
      await this.run
        .meter(this.worker)
        .put({ spending: this.spending, dollars: this.dollars }, { sync: this.isDurable });
    } catch (error) {
      this.dirty = true;
      throw error;
    }
  });

  private row({ variant, stage, role }: Account): Spending {
    this.dirty = true;
    const found = this.spending.find((row) => row.stage === stage && row.variant === variant && row.role === role);
    if (found) return found;
    const row = { variant, stage, role, cacheHits: 0, ...noUsage() };
    this.spending.push(row);
    return row;
  }
}
