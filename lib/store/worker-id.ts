import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { digest } from './digest';

/** Machines can share a name, and containers a machine. Linux tells them apart, unless /proc is hidden. */
function pidSpace(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id') + readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}

/** Where a process id means something. */
const HOST = digest(hostname() + pidSpace()).slice(0, 8);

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
