import type { Failure } from '../../core/failure';
import type { CallStep } from '../../core/steps';
import { digestOf } from '../../store/digest';
import { deleteRecord, getRecord, putRecord, recordNames } from '../../store/records';
import type { RunStore } from '../../store/runs/run-store';

/** A step that waits for batches. The step writes it once and takes it away; in between, only the clerk changes it. */
export interface Ticket {
  step: CallStep;
  /** How many replies each batch brought it, by the batch's tag. */
  brought: Record<string, number>;
  failure?: Failure;
  lacksFootage?: true;
}

/** Names sort by question, so earlier questions go first. */
export function ticketName(step: CallStep): string {
  return `${String(step.order).padStart(9, '0')}-${digestOf(step)}`;
}

/** One run's tickets for one model. */
export class Tickets {
  private readonly prefix: string;

  constructor(
    private readonly run: RunStore,
    model: string,
  ) {
    this.prefix = `${run.prefix}/tickets/${model}`;
  }

  async names(): Promise<string[]> {
    return recordNames(await this.run.store.list(this.prefix));
  }

  get(name: string): Promise<Ticket | undefined> {
    return getRecord(this.run.store, `${this.prefix}/${name}`);
  }

  /** A step writes a lost ticket again. */
  put(name: string, ticket: Ticket): Promise<void> {
    return putRecord(this.run.store, `${this.prefix}/${name}`, ticket, { sync: false });
  }

  delete(name: string): Promise<void> {
    return deleteRecord(this.run.store, `${this.prefix}/${name}`);
  }
}
