import { QuestionFailure } from '../../core/failure';
import type { CallStep } from '../../core/steps';
import type { RunGate } from '../lease/run-gate';
import { type CallContext, MediaMissing } from '../pipeline/call';
import type { ModelRequest } from '../request';
import type { OpenBatches } from './open-batches';
import { PendingSteps, pendingStepName } from './pending-steps';

/** Where one model's call steps hand in requests for batches. */
export class BatchQueue {
  constructor(private readonly openBatches: OpenBatches) {}

  /** Whether the step must wait for a batch. It is then recorded as pending. */
  async takes(requests: ModelRequest[], { step, gate }: CallContext): Promise<boolean> {
    if ('inputs' in step) return false;
    if (!gate.control.batch.includes(step.role)) {
      await this.openBatches.refresh();
      if (!this.openBatches.hasAny(step.scope, requests)) return false;
    }
    const [pendingSteps, name] = [new PendingSteps(gate.run, step.model), pendingStepName(step)];
    const pending = await pendingSteps.get(name);
    if (!pending) await pendingSteps.put(name, { step, brought: {} });
    if (!pending?.failure && !pending?.lacksFootage) return true;
    await pendingSteps.delete(name);
    throw pending.failure ? new QuestionFailure(pending.failure.cause, pending.failure.message) : new MediaMissing();
  }

  /** Deletes the record of a step that has ended, and returns how many replies batches bought for it. */
  async finish(step: CallStep, gate: RunGate): Promise<number> {
    if (!gate.control.batch.includes(step.role)) return 0;
    const [pendingSteps, name] = [new PendingSteps(gate.run, step.model), pendingStepName(step)];
    const pending = await pendingSteps.get(name);
    await pendingSteps.delete(name);
    return Object.values(pending?.brought ?? {}).reduce((sum, count) => sum + count, 0);
  }
}
