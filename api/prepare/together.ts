import { InputError } from '../../lib/core/input-error';

/** As `Promise.all`, but it fails with the faults of every part, so that users can mend them all at once. */
export async function together<const Parts extends readonly unknown[]>(
  ...parts: Parts
): Promise<{ -readonly [Index in keyof Parts]: Awaited<Parts[Index]> }> {
  const errors = (await Promise.allSettled(parts)).flatMap((part) => (part.status === 'rejected' ? [part.reason] : []));
  if (errors.length === 0) return Promise.all(parts);
  throw (
    errors.find((error) => !(error instanceof InputError)) ??
    new InputError([...new Set<string>(errors.flatMap(({ faults }) => faults))])
  );
}
