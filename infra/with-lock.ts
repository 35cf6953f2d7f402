import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';

/** The holder renews its lock every second, so one that is this old was left by a killed process. */
const STALE_MS = 5000;

/** Runs `work` while no other process holds the lock named `path`. `onWait` is called once if another does. */
export async function withLock<T>(path: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await acquire(path, onWait);
  try {
    return await work();
  } finally {
    // Fails only when the lock was already lost, which must not hide the result of the work.
    await release().catch(() => {});
  }
}

async function acquire(path: string, onWait?: () => void): Promise<() => Promise<void>> {
  for (let attempt = 0; ; attempt++) {
    try {
      // A suspended laptop loses its locks. By default that would crash the process from a timer.
      return await lock(path, { realpath: false, stale: STALE_MS, update: 1000, onCompromised: () => {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      if (attempt === 0) onWait?.();
      await sleep(50 + Math.random() * 100);
    }
  }
}
