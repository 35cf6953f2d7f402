import { resolve } from 'node:path';
import { messageOf } from '../core/failure';
import { InputError } from '../core/input-error';
import { folderStore } from './folder-store';
import type { Store } from './store';

const FORMAT = 1;
const FORMAT_KEY = 'format.json';

export function isS3(location: string): boolean {
  return location.startsWith('s3://');
}

/** One spelling for each folder or bucket. */
export function normalLocation(location: string, base: string = process.cwd()): string {
  return isS3(location) ? location.replace(/\/+$/, '') : resolve(base, location);
}

/** Opens a store, and refuses one of another format. With `create`, a new store is marked with this one. */
export async function openStore(location: string, { create } = { create: false }): Promise<Store> {
  const where = normalLocation(location);
  // The AWS SDK takes a while to load, and most stores are folders.
  const store = isS3(where) ? (await import('./s3-store.js')).s3Store(where) : folderStore(where);
  try {
    const found = /"format":\s*(\d+)/.exec(String(await store.get(FORMAT_KEY)))?.[1];
    if (found === undefined && create) await store.put(FORMAT_KEY, Buffer.from(`{"format": ${FORMAT}}\n`));
    if (found !== undefined && Number(found) !== FORMAT) {
      throw new InputError(
        `The store ${where} has format ${found}, and this vidqa reads format ${FORMAT}. Upgrade vidqa.`,
      );
    }
    return store;
  } catch (error) {
    store.close();
    if (error instanceof InputError) throw error;
    const remedy = isS3(where) ? 'Check the bucket, AWS_ENDPOINT_URL and the AWS credentials' : 'Check --store';
    throw new Error(`The store ${where} cannot be used: ${messageOf(error) || error}. ${remedy}.`, { cause: error });
  }
}
