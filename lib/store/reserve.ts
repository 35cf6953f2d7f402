import { randomBytes } from 'node:crypto';
import type { Store } from './store';

const KEY = 'reserve/room';
const BYTES = 1 << 20;

/** Sets room aside, so that a store that fills up can still take the replies in flight and the reason for the pause. */
export async function keepReserve(store: Store): Promise<void> {
  if ((await store.list('reserve')).length === 0) await store.put(KEY, randomBytes(BYTES), { sync: false });
}

export function spendReserve(store: Store): Promise<void> {
  return store.delete(KEY);
}
