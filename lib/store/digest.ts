import { hash } from 'node:crypto';

/** 128 bits of SHA-256, in a form that is safe as a file name. */
export function digest(text: string): string {
  return hash('sha256', text, 'hex').slice(0, 32);
}

/** The digest of a JSON value, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  return digest(
    JSON.stringify(value, (_key, part: unknown) =>
      part && typeof part === 'object' && !Array.isArray(part)
        ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
        : part,
    ),
  );
}
