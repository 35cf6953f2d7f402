import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { digest } from './digest';

const PID_SPACE = '/proc/self/ns/pid';
/** Where a process id means something. Containers can share a host's name and not its ids. */
const HOST = digest(`${hostname()} ${existsSync(PID_SPACE) ? readlinkSync(PID_SPACE) : ''}`).slice(0, 8);

/** Names a worker in leases and in the store. It holds the machine and the process, so that neighbours can check on it. */
export const newWorkerId = (): string => `${HOST}-${process.pid}-${randomUUID().slice(0, 6)}`;

/** Known only for a worker on this machine. */
export function hasExited(worker: string): boolean {
  const [host, pid] = worker.split('-');
  try {
    return host === HOST && !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
