import type { Field } from '../../lib/core/reply-format';

/** One line a text, numbered from 1. */
export function numberedLines(texts: readonly string[]): string {
  return texts.map((text, index) => `${index + 1}: ${text}`).join('\n');
}

/** A reply of the lines `1: ...` to `count: ...`, any of which may be missing. */
export function numberedFields<const F extends Field>(
  count: number,
  field: F,
): Record<string, F & { need: 'optional' }> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [index + 1, { ...field, need: 'optional' }]));
}
