import { closest } from 'fastest-levenshtein';

/** The end of a message about an unknown name: it suggests the nearest valid name, and lists them all. */
export function nearestName(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There are none.';
  return `Did you mean "${closest(name.slice(0, 100), [...valid])}"? The valid ones: ${valid.join(', ')}.`;
}
