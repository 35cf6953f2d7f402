import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where programs and model weights are kept: once per user, shared by all homes. */
export function cacheFolder(): string {
  return resolve(process.env.VIDQA_CACHE || envPaths('vidqa', { suffix: '' }).cache);
}
