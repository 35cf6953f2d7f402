/** Bytes by key. Keys are paths with `/`. A write is whole or absent, and the next read or listing sees it. */
export interface Store {
  /** An absolute folder, or `s3://bucket/prefix`. */
  readonly location: string;
  get(key: string): Promise<Buffer | undefined>;
  /** `sync: false` is for what is cheap to make again: it may not outlive a power cut. */
  put(key: string, bytes: Uint8Array, options?: { sync: boolean }): Promise<void>;
  /** The names directly under a prefix, of objects and of deeper prefixes, in no order. */
  list(prefix: string): Promise<string[]>;
  delete(key: string): Promise<void>;
  close(): void;
}

/** Waiting does not cure this fault, so it pauses a run. */
export function isStoreFull(error: unknown): boolean {
  const { code, name } = error as NodeJS.ErrnoException;
  return code === 'ENOSPC' || code === 'EDQUOT' || /StorageFull|QuotaExceeded/.test(name);
}
