import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Sequence } from './node-llama';

/** Copying a sequence takes less time than reading this share of its tokens, or this many. */
const COPY_COST = { share: 1 / 8, tokens: 16 };

/** A sequence that has been given to one request. */
export interface Slot {
  index: number;
  sequence: Sequence;
  /** The prompt's tokens that the sequence has not read yet: the last one at least. */
  unread: number[];
  /** Lets the next request start. Called once the prompt is read. */
  promptRead(): void;
}

/**
 * Shares the engine's sequences among requests, so that a prefix which prompts have in common is read once. Prompts are
 * read one at a time, which lets each find the one before it, and replies are written side by side.
 */
export class Slots {
  /** The least recently used comes first. */
  private readonly free: Sequence[];
  private queue: Promise<void> = Promise.resolve();
  private onFreed = (): void => {};

  constructor(private readonly sequences: readonly Sequence[]) {
    this.free = [...sequences];
  }

  async use<T>(prompt: number[], work: (slot: Slot) => Promise<T>): Promise<T> {
    const turn = this.queue;
    let promptRead = (): void => {};
    this.queue = new Promise((resolve) => {
      promptRead = resolve;
    });
    await turn;
    if (this.free.length === 0) {
      await new Promise<void>((resolve) => {
        this.onFreed = resolve;
      });
    }

    // The prompt's last token is always evaluated anew, because that is what produces the reply's first token.
    const prefix = prompt.slice(0, -1);
    const { sequence, source } = this.take(prefix);
    try {
      // A failed copy, as when the temporary folder is full, only means that more of the prompt has to be read.
      if (source && !source.needsCheckpoints) await copy(source, sequence).catch(console.error);
      await sequence.adaptStateToTokens(prefix, false);
      return await work({
        index: this.sequences.indexOf(sequence),
        sequence,
        unread: prompt.slice(sequence.contextTokens.length),
        promptRead,
      });
    } finally {
      this.free.push(sequence);
      this.onFreed();
      promptRead();
    }
  }

  /** Takes a free sequence, and names the one to copy into it, if that saves time. */
  private take(prefix: number[]): { sequence: Sequence; source?: Sequence } {
    const shared = new Map(this.sequences.map((each) => [each, sharedLength(each.contextTokens, prefix)]));
    const sharedBy = (sequence: Sequence): number => shared.get(sequence) ?? 0;
    const best = (among: readonly Sequence[]): Sequence => among.reduce((a, b) => (sharedBy(b) > sharedBy(a) ? b : a));

    // A sequence that would lose most of what it holds is kept for as long as possible: its own prompt may come again.
    const closest = best(this.free);
    const sequence = 2 * sharedBy(closest) > closest.contextTokens.length ? closest : (this.free[0] as Sequence);
    this.free.splice(this.free.indexOf(sequence), 1);
    const source = best(this.sequences);
    const cost = Math.max(COPY_COST.tokens, COPY_COST.share * source.contextTokens.length);
    return { sequence, source: sharedBy(source) - sharedBy(sequence) > cost ? source : undefined };
  }
}

function sharedLength(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The library copies a sequence only by way of a file. */
async function copy(source: Sequence, target: Sequence): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'vidqa-'));
  try {
    await source.saveStateToFile(join(folder, 'state'));
    await target.loadStateFromFile(join(folder, 'state'), { acceptRisk: true });
  } finally {
    await rm(folder, { recursive: true });
  }
}
