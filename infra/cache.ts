import { existsSync } from 'node:fs';
import { mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Notify } from './notify';
import { withLock } from './with-lock';

/** Where programs and model weights are kept: once per user, shared by all homes. */
export function cacheFolder(): string {
  return resolve(process.env.VIDQA_CACHE || envPaths('vidqa', { suffix: '' }).cache);
}

/**
 * Makes `folder` appear whole or not at all, however many processes ask and wherever one is killed. Each attempt
 * fills a folder of its own, and `folder` becomes a link to the one that finished: conda packages cannot be moved.
 */
export async function buildOnce(folder: string, notify: Notify, fill: (empty: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;
  const build = async (): Promise<void> => {
    if (existsSync(folder)) return;
    await removeAttempts(folder);
    const attempt = await mkdtemp(`${folder}@`);
    try {
      await fill(await realpath(attempt));
      await symlink(basename(attempt), folder);
    } catch (error) {
      await rm(attempt, { recursive: true, force: true });
      if (!existsSync(folder)) throw error;
    }
  };
  await withLock(folder, build, () => notify(`Waiting for another command to set up ${basename(folder)}`));
}

async function removeAttempts(folder: string): Promise<void> {
  await rm(folder, { force: true });
  for (const name of await readdir(dirname(folder))) {
    if (!name.startsWith(`${basename(folder)}@`)) continue;
    // The installer of a killed command may still be writing there; what it leaves is unused.
    await rm(join(dirname(folder), name), { recursive: true, force: true }).catch(() => {});
  }
}
