import { ApplicationFailure, Context } from '@temporalio/activity';
import { QuestionFailure } from '../lib/core/failure';
import type { CallStep } from '../lib/core/steps';
import { BatchPoller } from '../lib/models/batch/batch-poller';
import { OpenBatches } from '../lib/models/batch/open-batches';
import { PendingSteps, pendingStepName } from '../lib/models/batch/pending-steps';
import type { CallProgress } from '../lib/models/call-progress';
import type { Endpoint, Server } from '../lib/models/endpoint';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import type { ReplyCache } from '../lib/models/reply-cache';
import type { StepContext } from './as-activity';
import { MediaMissing } from './spending';

const DELAY = { leastMs: 1000, longestMs: 120_000, shareOfWait: 1 / 3 };
/** A worker's reports fade, so the reason for a wait is told again this often. */
const REMINDER_MS = 5000;

/** Where one model's call steps hand in requests for batches, and come back for the replies. */
export class BatchQueue {
  private readonly openBatches: OpenBatches;
  private readonly poller: BatchPoller;
  private readonly reminders = new Map<string, { until: number; timer: NodeJS.Timeout }>();

  constructor(
    private readonly workerDeps: WorkerDeps,
    endpoint: Endpoint,
    server: Server,
  ) {
    this.openBatches = new OpenBatches(workerDeps.store, endpoint.key);
    this.poller = new BatchPoller({ workerDeps, endpoint, server, openBatches: this.openBatches });
  }

  /** Whether the step must come back later. An online step must too, while a batch has one of its requests. */
  async keepsWaiting(
    step: CallStep,
    { gate, stop }: StepContext,
    cache: ReplyCache,
    progress: CallProgress,
  ): Promise<boolean> {
    const isBatched = gate.control.batch.includes(step.role);
    const isOut = (): boolean => {
      const out = this.openBatches.keysOut(step.scope);
      return out.size > 0 && progress.advance(cache.replies).some(({ request }) => out.has(request.key));
    };
    await this.openBatches.refresh();
    if (isBatched) await this.handIn(step, new PendingSteps(gate.run, step.model));
    else if (!isOut()) return false;
    await this.poller.round(gate, stop.signal);
    return isBatched ? progress.advance(cache.replies).length > 0 : isOut();
  }

  /** Takes away a finished step's pending step, and returns how many replies batches bought for it. */
  async settle(step: CallStep, { gate }: StepContext): Promise<number> {
    if (!gate.control.batch.includes(step.role)) return 0;
    const [pendingSteps, name] = [new PendingSteps(gate.run, step.model), pendingStepName(step)];
    const pending = await pendingSteps.get(name);
    await pendingSteps.delete(name);
    return Object.values(pending?.brought ?? {}).reduce((sum, count) => sum + count, 0);
  }

  /** The error that makes Temporal hold the step, on a timer and in no worker, until it is worth another look. */
  comeBackLater(run: string): ApplicationFailure {
    const waitedMs = Date.now() - Context.current().info.scheduledTimestampMs;
    const delayMs = Math.round(Math.min(DELAY.longestMs, Math.max(DELAY.leastMs, waitedMs * DELAY.shareOfWait)));
    this.remind(run, Date.now() + delayMs);
    const message = this.poller.news(run);
    return ApplicationFailure.create({ message, type: 'WaitingForBatch', nextRetryDelay: delayMs, category: 'BENIGN' });
  }

  close(): Promise<void> {
    for (const { timer } of this.reminders.values()) clearInterval(timer);
    return this.poller.close();
  }

  private async handIn(step: CallStep, pendingSteps: PendingSteps): Promise<void> {
    const name = pendingStepName(step);
    const pending = await pendingSteps.get(name);
    if (!pending) return pendingSteps.put(name, { step, brought: {} });
    const { failure, lacksFootage } = pending;
    if (!failure && !lacksFootage) return;
    await pendingSteps.delete(name);
    throw failure ? new QuestionFailure(failure.cause, failure.message) : new MediaMissing();
  }

  private remind(run: string, until: number): void {
    const tell = (): void => this.workerDeps.board.report(run, this.poller.news(run));
    const tellAgain = (): void => {
      tell();
      if (Date.now() < reminder.until) return;
      clearInterval(reminder.timer);
      this.reminders.delete(run);
    };
    const reminder = this.reminders.get(run) ?? { until, timer: setInterval(tellAgain, REMINDER_MS).unref() };
    reminder.until = Math.max(reminder.until, until);
    this.reminders.set(run, reminder);
    tell();
  }
}
