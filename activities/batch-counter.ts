import { ApplicationFailure, Context } from '@temporalio/activity';
import { QuestionFailure } from '../lib/core/failure';
import type { CallStep } from '../lib/core/steps';
import { BatchClerk } from '../lib/models/batch/batch-clerk';
import { Ledger } from '../lib/models/batch/ledger';
import { Tickets, ticketName } from '../lib/models/batch/tickets';
import type { CallProgress } from '../lib/models/call-progress';
import type { Endpoint, Server } from '../lib/models/endpoint';
import type { Workplace } from '../lib/models/fleet/workplace';
import type { Journal } from '../lib/models/journal';
import type { Shift } from './as-activity';
import { FootageMissing } from './spending';

const DELAY = { leastMs: 1000, longestMs: 120_000, shareOfWait: 1 / 3 };
/** A worker's reports fade, so the reason for a wait is told again this often. */
const REMINDER_MS = 5000;

/** Where one model's call steps hand in requests for batches, and come back for the replies. */
export class BatchCounter {
  private readonly ledger: Ledger;
  private readonly clerk: BatchClerk;
  private readonly reminders = new Map<string, { until: number; timer: NodeJS.Timeout }>();

  constructor(
    private readonly workplace: Workplace,
    endpoint: Endpoint,
    server: Server,
  ) {
    this.ledger = new Ledger(workplace.store, endpoint.key);
    this.clerk = new BatchClerk({ workplace, endpoint, server, ledger: this.ledger });
  }

  /** Whether the step must come back later. An online step must too, while a batch has one of its requests. */
  async keepsWaiting(
    step: CallStep,
    { gate, stop }: Shift,
    journal: Journal,
    progress: CallProgress,
  ): Promise<boolean> {
    const isBatched = gate.control.batch.includes(step.role);
    const isOut = (): boolean => {
      const out = this.ledger.keysOut(step.scope);
      return out.size > 0 && progress.advance(journal.replies).some(({ request }) => out.has(request.key));
    };
    await this.ledger.refresh();
    if (isBatched) await this.handIn(step, new Tickets(gate.run, step.model));
    else if (!isOut()) return false;
    await this.clerk.round(gate, stop.signal);
    return isBatched ? progress.advance(journal.replies).length > 0 : isOut();
  }

  /** Takes away a finished step's ticket, and returns how many replies batches bought for it. */
  async settle(step: CallStep, { gate }: Shift): Promise<number> {
    if (!gate.control.batch.includes(step.role)) return 0;
    const [tickets, name] = [new Tickets(gate.run, step.model), ticketName(step)];
    const ticket = await tickets.get(name);
    await tickets.delete(name);
    return Object.values(ticket?.brought ?? {}).reduce((sum, count) => sum + count, 0);
  }

  /** The error that makes Temporal hold the step, on a timer and in no worker, until it is worth another look. */
  comeBackLater(run: string): ApplicationFailure {
    const waitedMs = Date.now() - Context.current().info.scheduledTimestampMs;
    const delayMs = Math.round(Math.min(DELAY.longestMs, Math.max(DELAY.leastMs, waitedMs * DELAY.shareOfWait)));
    this.remind(run, Date.now() + delayMs);
    const message = this.clerk.news(run);
    return ApplicationFailure.create({ message, type: 'WaitingForBatch', nextRetryDelay: delayMs, category: 'BENIGN' });
  }

  close(): Promise<void> {
    for (const { timer } of this.reminders.values()) clearInterval(timer);
    return this.clerk.close();
  }

  private async handIn(step: CallStep, tickets: Tickets): Promise<void> {
    const name = ticketName(step);
    const ticket = await tickets.get(name);
    if (!ticket) return tickets.put(name, { step, brought: {} });
    const { failure, lacksFootage } = ticket;
    if (!failure && !lacksFootage) return;
    await tickets.delete(name);
    throw failure ? new QuestionFailure(failure.cause, failure.message) : new FootageMissing();
  }

  private remind(run: string, until: number): void {
    const tell = (): void => this.workplace.board.report(run, this.clerk.news(run));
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
