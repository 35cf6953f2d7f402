import { randomBytes } from 'node:crypto';

/** Bytes by key. Keys are paths with `/`. A write is whole or absent, and the next read or listing sees it. */
export interface Store {
  /** An absolute folder, or `s3://bucket/prefix`. */
  readonly location: string;
  get(key: string): Promise<Buffer | undefined>;
  /** `sync: false` is for what is cheap to make again: it may not outlive a power cut. */
  put(key: string, bytes: Uint8Array, options?: { sync: boolean }): Promise<void>;
  /** Writes only where the key is free, and tells whether it was. A reader may see a part of it meanwhile. */
  create(key: string, bytes: Uint8Array): Promise<boolean>;
  /** When the object was last written, in ms by the store's own clock. */
  modifiedAt(key: string): Promise<number>;
  /** The names directly under a prefix, of objects and of deeper prefixes, in no order. */
  list(prefix: string): Promise<string[]>;
  delete(key: string): Promise<void>;
  close(): void;
}

/** Waiting does not cure this fault, so it pauses a run. */
export function isStoreFull(error: unknown): boolean {
  const { code, name = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  return code === 'ENOSPC' || code === 'EDQUOT' || /StorageFull|QuotaExceeded/.test(name);
}

/** The store's server cannot be reached, or is failing. Unlike a wrong bucket or key, that may pass. */
export function isStoreAway(error: unknown): boolean {
  const { code = '', name, $fault, cause } = error as NodeJS.ErrnoException & { $fault?: string };
  const isNetwork = /^E(CONN|TIMEDOUT|PIPE|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)/.test(code);
  return isNetwork || name === 'TimeoutError' || $fault === 'server' || (cause !== undefined && isStoreAway(cause));
}

const RESERVE = { key: 'reserve/room', bytes: 1 << 20 };

/** Sets room aside, so that a store that fills up can still take the replies in flight and the reason for the pause. */
export async function keepReserve(store: Store): Promise<void> {
  if ((await store.list('reserve')).length > 0) return;
  await store.put(RESERVE.key, randomBytes(RESERVE.bytes), { sync: false });
}

export const spendReserve = (store: Store): Promise<void> => store.delete(RESERVE.key);
