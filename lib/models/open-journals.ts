import type { Store } from '../store/store';
import { Journal, journalPrefix } from './journal';

/** The journals that a worker's steps are using. One stays in memory only while it is in use or has unsaved replies. */
export class OpenJournals {
  /** Replies cannot be saved, so none should be bought. */
  isFailing = false;
  private readonly open = new Map<string, { journal: Journal; users: number }>();

  constructor(private readonly store: Store) {}

  async using<T>(step: { model: string; scope: string }, work: (journal: Journal) => Promise<T>): Promise<T> {
    const prefix = journalPrefix(step);
    const entry = this.open.get(prefix) ?? { journal: new Journal(this.store, prefix), users: 0 };
    this.open.set(prefix, entry);
    entry.users++;
    try {
      await entry.journal.refresh();
      return await work(entry.journal);
    } finally {
      entry.users--;
      this.dropIfIdle(prefix);
    }
  }

  async saveAll(): Promise<void> {
    const unsaved = [...this.open.values()].filter(({ journal }) => !journal.isSaved);
    try {
      await Promise.all(unsaved.map(({ journal }) => journal.save().then(() => this.dropIfIdle(journal.prefix))));
      this.isFailing = false;
    } catch (error) {
      this.isFailing = true;
      throw error;
    }
  }

  private dropIfIdle(prefix: string): void {
    const entry = this.open.get(prefix);
    if (entry?.users === 0 && entry.journal.isSaved) this.open.delete(prefix);
  }
}
