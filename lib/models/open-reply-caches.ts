import type { Store } from '../store/store';
import { ReplyCache, replyCachePrefix } from './reply-cache';

/** The reply caches of a worker's steps. One stays in memory only while it is in use or has unsaved replies. */
export class OpenReplyCaches {
  /** Replies cannot be saved, so none should be bought. */
  isFailing = false;
  private readonly open = new Map<string, { cache: ReplyCache; users: number }>();

  constructor(private readonly store: Store) {}

  async using<T>(step: { model: string; scope: string }, work: (cache: ReplyCache) => Promise<T>): Promise<T> {
    const prefix = replyCachePrefix(step);
    const entry = this.open.get(prefix) ?? { cache: new ReplyCache(this.store, prefix), users: 0 };
    this.open.set(prefix, entry);
    entry.users++;
    try {
      await entry.cache.refresh();
      return await work(entry.cache);
    } finally {
      entry.users--;
      this.dropIfIdle(prefix);
    }
  }

  async saveAll(): Promise<void> {
    const unsaved = [...this.open.values()].filter(({ cache }) => !cache.isSaved);
    try {
      await Promise.all(unsaved.map(({ cache }) => cache.save().then(() => this.dropIfIdle(cache.prefix))));
      this.isFailing = false;
    } catch (error) {
      this.isFailing = true;
      throw error;
    }
  }

  private dropIfIdle(prefix: string): void {
    const entry = this.open.get(prefix);
    if (entry?.users === 0 && entry.cache.isSaved) this.open.delete(prefix);
  }
}
