import type { Spending } from '../../core/outcome';
import type { Origin } from '../../core/steps';
import type { Role } from '../../core/tools';
import { addUsage, noUsage, type Usage } from '../../core/usage';
import { coalesced } from '../../store/coalesced';
import type { Meter, RunStore } from '../../store/runs/run-store';
import type { Board } from '../fleet/board';

export type Account = Pick<Origin, 'variant' | 'stage'> & { role: Role };

/** What this worker has spent on one run, and how much of the run's budget it may spend before it asks again. */
export class RunMeter {
  private readonly meter: Meter = { spending: [], dollars: 0, claim: 0, busy: false };
  private granted = 0;
  private dirty = false;
  /** A budget must not start afresh after a power cut. */
  private hasBudget = false;

  constructor(
    private readonly run: RunStore,
    private readonly board: Board,
  ) {}

  get hasAllowance(): boolean {
    return this.meter.dollars < this.granted;
  }

  add(account: Account, usage: Usage): void {
    addUsage(this.row(account), usage);
    this.meter.dollars += usage.dollars ?? 0;
  }

  addCacheHits(account: Account, count: number): void {
    if (count > 0) this.row(account).cacheHits += count;
  }

  /** Whether any worker has bought a reply for the role in this run. */
  async hasBought(role: Role): Promise<boolean> {
    const meters = [...(await this.run.meters()).values()];
    return meters.some(({ spending }) => spending.some((row) => row.role === role && row.calls > 0));
  }

  readonly flush: () => Promise<void> = coalesced(async () => {
    if (!this.dirty) return;
    this.dirty = false;
    await this.run
      .meter(this.board.id)
      .put(this.meter, { sync: this.hasBudget })
      .catch((error: unknown) => {
        this.dirty = true;
        throw error;
      });
  });

  /**
   * Claims an equal part of what is left, and returns what all workers have spent. It reads again after writing, so
   * two workers never count on the same dollar.
   */
  async claim(budget: number, busy: boolean): Promise<number> {
    const { meter } = this;
    this.hasBudget = true;
    const before = await this.others();
    const part = busy ? Math.max(0, budget - before.spent - meter.dollars) / (before.busy + 1) : 0;
    meter.claim = Math.min(meter.dollars + part, budget - before.held);
    meter.busy = busy;
    this.granted = Math.min(this.granted, meter.claim);
    this.dirty = true;
    await this.flush();
    const after = await this.others();
    this.granted = Math.min(meter.claim, budget - after.held);
    return after.spent + meter.dollars;
  }

  private async others(): Promise<{ spent: number; held: number; busy: number }> {
    const totals = { spent: 0, held: 0, busy: 0 };
    for (const [worker, { dollars, claim, busy }] of await this.run.meters()) {
      if (worker === this.board.id) continue;
      const spending = busy && (await this.board.peer(worker)) !== undefined;
      totals.spent += dollars;
      totals.held += spending ? Math.max(dollars, claim) : dollars;
      totals.busy += Number(spending);
    }
    return totals;
  }

  private row({ variant, stage, role }: Account): Spending {
    const { spending } = this.meter;
    this.dirty = true;
    const found = spending.find((row) => row.stage === stage && row.variant === variant && row.role === role);
    if (found) return found;
    const row = { variant, stage, role, cacheHits: 0, ...noUsage() };
    spending.push(row);
    return row;
  }
}
