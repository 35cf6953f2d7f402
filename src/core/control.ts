import type { Prices } from './model';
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
  /** Roles whose calls go through the provider's Batch API. */
  batch: Role[];
  offline: boolean;
  /** How many questions are in flight at once. */
  window: number;
  /** The task queues that the run needs workers on. */
  queues: { workflow: string; media?: string; models: Record<string, string> };
  /** The run's page in the Temporal UI. */
  link?: string;
}

export interface Pause {
  reason: string;
  /** When the run goes on by itself, in ms since 1970. */
  until?: number;
  cancelled?: boolean;
}

/** Stops a step because its run is paused. It fails no question. */
export class RunPaused extends Error {
  override readonly name = 'RunPaused';

  constructor(readonly pause: Pause) {
    super(pause.reason);
  }
}
