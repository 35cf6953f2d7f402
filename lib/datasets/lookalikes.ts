import { quoteSome } from './faults';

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
