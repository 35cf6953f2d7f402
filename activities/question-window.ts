import type { Outcome } from '../lib/core/outcome';

/** Enough for decoding to run ahead of the model, and for each worker to have its next step. */
const LEAST = { inAll: 24, perWorker: 6 };
/** The first call waits for the first window to start, so that one is small. */
const FIRST = 12;
/** Temporal allows 2,000 pending children. */
const MOST = 600;
/** A question that waits for a batch costs nothing, and each window of them waits for the provider once. */
export const BATCHED_WINDOW = 1000;
const SECONDS_PER_STEP = 0.3;
const MARGIN = 1.5;
/** The weight of the latest outcome. */
const RECENCY = 0.1;

/**
 * How many questions to keep in flight. Too few leave the model idle; each one too many takes memory, and has to be
 * started again after a pause. By Little's law it takes concurrency x (a question's length) / (its time in model slots).
 */
export class QuestionWindow {
  private readonly startedAt = Date.now();
  /** Questions in flight per busy slot. One, until outcomes show that a question makes many calls at once. */
  private perSlot: number | undefined;

  note({ usage }: Outcome): void {
    const rows = usage.filter(({ calls }) => calls > 0);
    const length = rows.reduce((sum, { seconds, calls }) => sum + seconds / calls + SECONDS_PER_STEP, 0);
    const inSlots = Math.max(...rows.map(({ seconds }) => seconds));
    if (!(inSlots > 0)) return;
    const perSlot = Math.min(1, length / inSlots);
    this.perSlot = this.perSlot === undefined ? perSlot : this.perSlot + RECENCY * (perSlot - this.perSlot);
  }

  size(concurrency: number, workers: number): number {
    if (this.perSlot === undefined && Date.now() - this.startedAt < 1000) return FIRST;
    return Math.min(
      MOST,
      Math.max(LEAST.inAll, LEAST.perWorker * workers, Math.ceil(MARGIN * concurrency * (this.perSlot ?? 1))),
    );
  }
}
