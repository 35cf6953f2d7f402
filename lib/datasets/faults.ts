import { InputError } from '../core/input-error';

const MOST_LISTED = 20;

/** Gathers the faults of a file, so that the user can mend them in one go. */
export class Faults {
  private readonly listed: string[] = [];
  private count = 0;

  add(fault: string): void {
    if (this.count++ < MOST_LISTED) this.listed.push(fault);
  }

  /** Runs one row's work, and keeps the faults that it throws. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return this.keep(error);
    }
  }

  keep(error: unknown): undefined {
    if (!(error instanceof InputError)) throw error;
    for (const fault of error.faults) this.add(fault);
  }

  throwIfAny(): void {
    const more = this.count - this.listed.length;
    if (this.count > 0) throw new InputError(more > 0 ? [...this.listed, `...and ${more} more.`] : this.listed);
  }
}

/** A user's text as a message shows it: short, on one line, with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}

export function quoteSome(texts: readonly string[], most = 3): string {
  const shown = texts.slice(0, most).map(quote).join(', ');
  return texts.length > most ? `${shown} and ${texts.length - most} more` : shown;
}

/** Names that were probably meant to be one, as `"CW", "cw."; "TN", "tn"`, or nothing. */
export function lookalikes(names: Iterable<string>): string | undefined {
  const spellings = new Map<string, string[]>();
  for (const name of new Set(names)) {
    const plain = name.normalize('NFKC').toLowerCase().replace(/\.$/, '');
    if (!spellings.get(plain)?.push(name)) spellings.set(plain, [name]);
  }
  const groups = [...spellings.values()].filter((group) => group.length > 1).slice(0, 3);
  return groups.map((group) => quoteSome(group)).join('; ') || undefined;
}
