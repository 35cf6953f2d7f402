import { type Control, type Pause, RunPaused } from '../../core/control';
import { coalesced } from '../../store/coalesced';
import { spendReserve } from '../../store/reserve';
import { addPause, isInForce, OWNER_GONE, readPause, recordsDamaged, storeFull } from '../../store/runs/pauses';
import type { RunStore } from '../../store/runs/run-store';
import { isStoreFull } from '../../store/store';
import type { Board } from '../fleet/board';
import { RunMeter } from './run-meter';

/** Without news from the store for this long, nothing is bought: the run may have been paused. */
const STALE_MS = 3000;
const FRESH_MS = 700;
/** Sums of many small prices may end a rounding error short of the budget. */
const DOLLAR_DUST = 1e-9;

/** Decides in one worker whether a run may spend, and stops the run's steps when it may not. */
export class RunGate {
  readonly meter: RunMeter;
  pause: Pause | undefined;
  private current: Control | undefined;
  /** Raised here. It holds even if the store could not take it. */
  private raised: Pause | undefined;
  private readonly steps = new Set<AbortController>();
  private refreshedAt = 0;
  private usedAt = 0;

  constructor(
    readonly run: RunStore,
    private readonly board: Board,
  ) {
    this.meter = new RunMeter(run, board);
  }

  get control(): Control {
    if (!this.current) throw new RunPaused(recordsDamaged(this.run.store.location));
    return this.current;
  }

  /** Runs a step, and aborts it with `RunPaused` when the run pauses. */
  async guard<T>(step: AbortController, work: () => Promise<T>): Promise<T> {
    this.steps.add(step);
    try {
      if (this.pause || Date.now() - this.refreshedAt > FRESH_MS) await this.refresh();
      step.signal.throwIfAborted();
      return await work();
    } catch (error) {
      throw isStoreFull(error) ? await this.raiseStoreFull() : error;
    } finally {
      this.steps.delete(step);
      this.usedAt = Date.now();
    }
  }

  get isBusy(): boolean {
    return this.steps.size > 0;
  }

  get isOpen(): boolean {
    const isFresh = Date.now() - this.refreshedAt < STALE_MS;
    return isFresh && !this.pause && (this.control.budget === undefined || this.meter.hasAllowance);
  }

  /** Pauses the run for all workers, and returns the error to stop a step with. */
  async raise(reason: Pause): Promise<RunPaused> {
    const { control } = this;
    const pause = { ...reason, epoch: control.epoch };
    if (!this.pause) {
      this.raised = pause;
      this.stopSteps(pause);
      // If this fails, the run's workflow stores it when the stopped steps report it.
      await addPause(this.run, control, pause).catch(() => {});
    }
    return new RunPaused(this.pause ?? pause);
  }

  async raiseStoreFull(): Promise<RunPaused> {
    await spendReserve(this.run.store).catch(() => {});
    return this.raise(storeFull(this.run.store.location));
  }

  async tick(): Promise<void> {
    // For a moment after the last step too, which gives back the claim on the budget.
    if (!this.isBusy && Date.now() - this.usedAt > STALE_MS) return;
    await Promise.all([this.refresh(), this.meter.flush()]).catch(async (error: unknown) => {
      if (!isStoreFull(error)) throw error;
      await this.raiseStoreFull();
    });
  }

  readonly refresh: () => Promise<void> = coalesced(async () => {
    const startedAt = Date.now();
    const control = await this.run.control.get();
    // Calls in flight still need its prices.
    this.current = control ?? this.current;
    const pause = control ? await this.reasonToPause(control) : recordsDamaged(this.run.store.location);
    this.refreshedAt = startedAt;
    const raised = this.raised?.epoch === control?.epoch && isInForce(this.raised) ? this.raised : undefined;
    this.pause = pause ? { ...pause, epoch: control?.epoch } : raised;
    if (this.pause) this.stopSteps(this.pause);
  });

  private async reasonToPause(control: Control): Promise<Pause | undefined> {
    const { owner, budget } = control;
    const stored = await readPause(this.run, control);
    if (stored) return stored;
    if (owner && owner !== this.board.id && !(await this.board.peer(owner))) return OWNER_GONE;
    if (budget === undefined) return undefined;
    const spent = await this.meter.claim(budget, this.isBusy);
    if (spent < budget - DOLLAR_DUST) return undefined;
    const pause = { reason: `The budget of $${budget} is spent. Resume with a higher --budget.` };
    await addPause(this.run, control, pause);
    return pause;
  }

  private stopSteps(pause: Pause): void {
    this.pause = pause;
    for (const step of this.steps) step.abort(new RunPaused(pause));
  }
}
