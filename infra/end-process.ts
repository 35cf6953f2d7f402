import { isAlive, type ProcessIdentity } from './process-identity';
import { waitUntil } from './wait-until';

const GRACE_MS = 15_000;

/** Asks a background process to end. If it does not, kills it with its children, which share its process group. */
export async function endProcess(target: ProcessIdentity): Promise<void> {
  const gone = (): boolean => !isAlive(target);
  for (const [pid, signal] of [
    [target.pid, 'SIGTERM'],
    [-target.pid, 'SIGKILL'],
  ] as const) {
    if (gone()) return;
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (!gone()) throw error;
    }
    await waitUntil(gone, GRACE_MS);
  }
  if (!gone()) throw new Error(`Process ${target.pid} did not end after SIGKILL.`);
}
