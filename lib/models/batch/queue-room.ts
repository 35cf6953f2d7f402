import type { SentBatch } from './open-batches';

const SHRINK = 0.7;
const GROW = 1.1;
/** While other batches are out, a smaller share of the queue is not worth a batch. */
const LEAST_SHARE = 0.25;

/** How many estimated input tokens may wait in the provider's queue. A refused batch is free, and teaches it. */
export class QueueRoom {
  private ceiling: number;
  private size: number;

  constructor(given = Infinity) {
    this.ceiling = given;
    this.size = given;
  }

  /** The room for one more batch. */
  beside(queued: number): number {
    const free = this.size - queued;
    return free < this.size * LEAST_SHARE ? 0 : free;
  }

  /** A batch that seemed to fit shows that the estimates are low, or that others use the queue too. */
  refused({ tokens, tokensAhead }: Pick<SentBatch, 'tokens' | 'tokensAhead'>, stated = Infinity): void {
    const tried = tokens + tokensAhead;
    this.ceiling = Math.min(this.ceiling, stated);
    this.size = Math.min(this.size, tried > this.ceiling ? this.ceiling : Math.ceil(tried * SHRINK));
  }

  passed(): void {
    this.size = Math.min(this.ceiling, this.size * GROW);
  }
}
