import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `condition`. False when it still does not hold after `limitMs`. */
export async function waitUntil(condition: () => boolean | Promise<boolean>, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

/** Tries until `attempt` passes, and says once what it waits for. It gives up on an error that `mayPass` turns down. */
export async function waitFor<T>(
  what: string,
  attempt: () => Promise<T>,
  options: { notify(line: string): void; signal?: AbortSignal; mayPass?(error: unknown): boolean },
): Promise<T> {
  const { notify, signal, mayPass = () => true } = options;
  for (let tries = 0; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error)) throw error;
      if (tries === 0) notify(`Waiting for ${what}: ${(error as Error).message}`);
      await sleep(Math.min(5000, 500 * (tries + 1)), undefined, { signal });
    }
  }
}
