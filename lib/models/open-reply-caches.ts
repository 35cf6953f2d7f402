import type { Store } from '../store/store';
import { ReplyCache, replyCachePrefix } from './reply-cache';

/** The reply caches of a worker's steps. One stays in memory only while it is in use or has unsaved replies. */
export class OpenReplyCaches {
  /** Replies cannot be saved, so none should be bought. */
  isFailing = false;
  private readonly entries = new Map<string, { cache: ReplyCache; users: number }>();

  constructor(private readonly store: Store) {}

  /** Reads what is new in a step's reply cache, and keeps that in memory until `close`. */
  async open(step: { model: string; scope: string }): Promise<ReplyCache> {
    const prefix = replyCachePrefix(step);
    const entry = this.entries.get(prefix) ?? { cache: new ReplyCache(this.store, prefix), users: 0 };
    this.entries.set(prefix, entry);
    entry.users++;
    await entry.cache.refresh().catch((error: unknown) => {
      this.close(entry.cache);
      throw error;
    });
    return entry.cache;
  }

  close({ prefix }: ReplyCache): void {
    (this.entries.get(prefix) as { users: number }).users--;
    this.dropIfIdle(prefix);
  }

  async saveAll(): Promise<void> {
    const unsaved = [...this.entries.values()].filter(({ cache }) => !cache.isSaved);
    try {
      await Promise.all(unsaved.map(({ cache }) => cache.save().then(() => this.dropIfIdle(cache.prefix))));
      this.isFailing = false;
    } catch (error) {
      this.isFailing = true;
      throw error;
    }
  }

  private dropIfIdle(prefix: string): void {
    const entry = this.entries.get(prefix);
    if (entry?.users === 0 && entry.cache.isSaved) this.entries.delete(prefix);
  }
}
