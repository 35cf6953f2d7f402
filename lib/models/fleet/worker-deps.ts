import { RunStore } from '../../store/runs/run-store';
import { isStoreFull, type Store } from '../../store/store';
import { RunGate } from '../budget/run-gate';
import { OpenReplyCaches } from '../open-reply-caches';
import { Board } from './board';
import { Claims } from './claims';

/** Replies reach the store this often, which bounds what a killed worker loses. */
const TICK_MS = 500;

/** What all the steps in one worker process share. */
export class WorkerDeps {
  readonly board: Board;
  readonly claims: Claims;
  readonly replyCaches: OpenReplyCaches;
  private readonly gates = new Map<string, RunGate>();
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly store: Store) {
    this.board = new Board(store);
    this.claims = new Claims(store, this.board);
    this.replyCaches = new OpenReplyCaches(store);
  }

  gate(run: string): RunGate {
    const gate = this.gates.get(run) ?? new RunGate(new RunStore(this.store, run), this.board);
    this.gates.set(run, gate);
    return gate;
  }

  async open(): Promise<void> {
    await this.board.exchange();
    // A store that is away is tried again at the next tick. The steps that wait for it say so.
    const tick = (): unknown =>
      Promise.allSettled([this.showPresence(), this.save(), ...[...this.gates.values()].map((gate) => gate.tick())]);
    this.timer = setInterval(tick, TICK_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.allSettled([this.save(), ...[...this.gates.values()].map(({ meter }) => meter.flush())]);
    await this.board.leave().catch(() => {});
  }

  /** Where Temporal shares a full disk, no step starts, so this is the only write that can meet the fault. */
  private async showPresence(): Promise<void> {
    await this.board.tick().catch(async (error: unknown) => {
      if (!isStoreFull(error)) throw error;
      await Promise.allSettled(
        [...this.gates.values()].map((gate) => gate.refresh().then(() => gate.raiseStoreFull())),
      );
    });
  }

  private async save(): Promise<void> {
    await this.replyCaches.saveAll().catch(async (error: unknown) => {
      if (!isStoreFull(error)) throw error;
      for (const gate of this.gates.values()) if (gate.isBusy) await gate.raiseStoreFull();
    });
  }
}
