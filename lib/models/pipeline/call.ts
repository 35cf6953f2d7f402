import type { CallStep, EmbedStep } from '../../core/steps';
import type { RunGate } from '../lease/run-gate';
import type { StepBacklog } from '../quota/backlog';
import type { Reply } from '../reply';
import type { ReplyCache } from '../reply-cache';
import type { ModelRequest } from '../request';

/** What requests are sent for. It decides their turn, which run pays, and where the replies are kept. */
export interface CallContext {
  step: CallStep | EmbedStep;
  gate: RunGate;
  cache: ReplyCache;
  backlog: StepBacklog;
  /** Aborts when the run pauses or the worker stops, and at the step's first error. */
  stop: AbortController;
  /** How many replies the step has bought. */
  tally: { bought: number };
  /** Set for one call, by the wrapper that knows it. */
  pictures?: () => Promise<Buffer[]>;
  timeoutMs?: number;
}

/** The signature of every stage of the pipeline. The replies are in the order of the requests. */
export type Send = (requests: ModelRequest[], context: CallContext) => Promise<Reply[]>;

/** A frame or clip that an earlier step made is gone from the store. */
export class MediaMissing extends Error {}

/** A batch has, or will have, some of the requests. */
export class InBatch extends Error {}
