import type { Failure } from '../../core/failure';
import type { CallStep } from '../../core/steps';
import { digestOf } from '../../store/digest';
import { deleteRecord, getRecord, putRecord } from '../../store/records';
import type { RunStore } from '../../store/runs/run-store';

/** A step that waits for batches. The store calls it a ticket. The step writes it once and deletes it; in between, only the batch workflow's rounds change it. */
export interface PendingStep {
  step: CallStep;
  /** How many replies each batch brought it, by the batch's tag. */
  brought: Record<string, number>;
  failure?: Failure;
  lacksFootage?: true;
}

/** Names sort by question, so earlier questions go first. */
export function pendingStepName(step: CallStep): string {
  return `${String(step.order).padStart(9, '0')}-${digestOf(step)}`;
}

/** One run's pending steps for one model. */
export class PendingSteps {
  private readonly prefix: string;

  constructor(
    private readonly run: RunStore,
    model: string,
  ) {
    this.prefix = `${run.prefix}/tickets/${model}`;
  }

  get(name: string): Promise<PendingStep | undefined> {
    return getRecord(this.run.store, `${this.prefix}/${name}`);
  }

  /** A step writes a lost pending step again. */
  put(name: string, pending: PendingStep): Promise<void> {
    return putRecord(this.run.store, `${this.prefix}/${name}`, pending, { sync: false });
  }

  delete(name: string): Promise<void> {
    return deleteRecord(this.run.store, `${this.prefix}/${name}`);
  }
}
