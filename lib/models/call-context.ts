import type { Origin } from '../core/steps';
import type { Role } from '../core/tools';
import type { RunGate } from './budget/run-gate';
import type { Applicant } from './quota/limiter';
import { type Reply, usageOf } from './reply';

/** The step that a model call is made for: it decides the call's turn, and which run pays. */
export interface CallContext extends Applicant {
  step: Origin & { role: Role; model: string };
  gate: RunGate;
}

export function charge({ gate, step }: CallContext, replies: Reply[]): void {
  for (const reply of replies) gate.meter.add(step, usageOf(reply, gate.control.prices[step.model]));
}
