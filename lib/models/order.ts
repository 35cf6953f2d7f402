import type { Origin } from '../core/steps';
import type { Role } from '../core/tools';
import type { RunGate } from './budget/run-gate';
import type { Applicant } from './quota/limiter';
import { type Reply, usageOf } from './reply';

/** One step's standing order with a model: whose turn and whose bill its calls go on. */
export interface Order extends Applicant {
  step: Origin & { role: Role; model: string };
  gate: RunGate;
}

export function charge({ gate, step }: Order, replies: Reply[]): void {
  for (const reply of replies) gate.meter.add(step, usageOf(reply, gate.control.prices[step.model]));
}
