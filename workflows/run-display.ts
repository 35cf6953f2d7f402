import { setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { type RunProgress, STATE_ATTRIBUTE, type Tallies } from '../lib/core/run-steps';
import { asText } from './as-text';

export interface RunFigures {
  progress: string;
  accuracy: string;
  spend: string;
}

const MEMO_INTERVAL_MS = 30_000;

/** What the Temporal UI shows of a run. Current details need a live worker, so the memo has a copy. */
export class RunDisplay {
  figures: RunFigures = { progress: '', accuracy: '', spend: '' };
  private state = '';
  private reasons = '';
  private memoAt = 0;

  constructor(private readonly searchable: boolean) {}

  show(state: 'running' | 'paused' | 'completed', tallies: Tallies, runProgress: RunProgress): void {
    const sum = (column: number): number =>
      Object.values(tallies).reduce((total, row) => total + (row[column] ?? 0), 0);
    const [answered, failed, labelled, correct] = [sum(0), sum(1), sum(2), sum(3)];
    const { total, calls, dollars, pause, waiting } = runProgress;
    this.figures = {
      progress: `${answered + failed} of ${total} questions, ${failed} failed`,
      accuracy: labelled ? `${((100 * correct) / labelled).toFixed(1)}% (${correct} of ${labelled})` : 'no labels',
      spend: `${calls} calls, ${dollars === null ? 'price unknown' : `$${dollars.toFixed(4)}`}`,
    };
    const reasons = state === 'completed' ? [] : pause ? [pause.reason] : waiting;
    setCurrentDetails(
      [
        `**Progress:** ${this.figures.progress}`,
        `**Accuracy:** ${this.figures.accuracy}`,
        `**Spend:** ${this.figures.spend}`,
        ...reasons.map((reason) => `**${pause ? 'Paused' : 'Waiting'}:** ${asText(reason, 500)}`),
      ].join('\n\n'),
    );

    if (state === this.state && reasons.join() === this.reasons && Date.now() - this.memoAt < MEMO_INTERVAL_MS) return;
    upsertMemo({
      ...this.figures,
      paused: pause && reasons[0] ? pause.reason : null,
      waiting: (!pause && reasons.join(' ')) || null,
    });
    if (this.searchable && state !== this.state) upsertSearchAttributes({ [STATE_ATTRIBUTE]: [state] });
    this.state = state;
    this.reasons = reasons.join();
    this.memoAt = Date.now();
  }
}
