import type { Limits, Prices } from './model';
import type { Role } from './tools';

/** How a run is being carried out. Commands change it; it is no part of the run's identity. */
export interface Control {
  /** Goes up with each resume, which leaves earlier pauses behind. */
  epoch: number;
  /** How many of the questions are in the run. */
  count: number;
  /** The worker of the foreground command. The run spends only while it lives. Absent for a detached run. */
  owner?: string;
  budget?: number;
  /** By model key. */
  prices: Record<string, Prices>;
  limits: Record<string, Limits>;
  /** The limits that the command gave, for `resume` to give again. */
  flags: Limits;
  /** Roles whose calls go through the provider's Batch API. */
  batch: Role[];
  offline: boolean;
  /** The task queues that the run needs workers on. */
  queues: { workflow: string; media?: string; models: Record<string, string> };
  workflowId?: string;
  /** The run's page in the Temporal UI. */
  link?: string;
}

export interface Pause {
  reason: string;
  /** When the run goes on by itself, in ms since 1970. */
  until?: number;
  cancelled?: boolean;
  /** The epoch in which it arose. News of it that arrives after a resume is dropped. */
  epoch?: number;
}

/** Stops a step because its run is paused. It fails no question. */
export class RunPaused extends Error {
  override readonly name = 'RunPaused';

  constructor(readonly pause: Pause) {
    super(pause.reason);
  }
}
