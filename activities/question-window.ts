import type { Outcome } from '../lib/core/outcome';

/** Enough for several workers to have work, and for decoding to run ahead of the model. */
const LEAST = 24;
/** The first call waits for the first window to start, so that one is small. */
const FIRST = 12;
/** Temporal allows 2,000 pending children. */
const MOST = 600;
/** A question that waits for a batch is only a timer, and each window of them takes the provider's time once. */
export const BATCHED_WINDOW = 1000;
const SECONDS_PER_STEP = 0.3;
const MARGIN = 1.5;
/** The weight of the latest outcome. */
const RECENCY = 0.1;

/**
 * How many questions to keep in flight. Too few leave the model idle; each one too many is a waiting activity, whose
 * heartbeats load Temporal. By Little's law it takes concurrency x (a question's length) / (its time in model slots).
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

  size(concurrency: number): number {
    if (this.perSlot === undefined && Date.now() - this.startedAt < 1000) return FIRST;
    return Math.min(MOST, Math.max(LEAST, Math.ceil(MARGIN * concurrency * (this.perSlot ?? 1))));
  }
}
