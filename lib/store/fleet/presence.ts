import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Limits } from '../../core/model';
import { deleteRecord, getRecord, getRecords, putRecord } from '../records';
import type { Store } from '../store';

const PREFIX = 'workers';
/** Workers write at least every three seconds. The rest is room for a busy machine and for clocks that differ. */
const SILENCE_MS = 12_000;

const PID_SPACE = '/proc/self/ns/pid';
/** Where a process id means something. Containers can share a host's name and not its ids. */
export const HOST: string = `${hostname()} ${existsSync(PID_SPACE) ? readlinkSync(PID_SPACE) : ''}`;

/** A worker's part in one model's quota. */
export interface Stake {
  /** It has had calls to make lately. */
  active: boolean;
  /** The limits of the runs that it is serving. */
  wanted: Limits;
  /** What the provider has said of its own limits. */
  learned: Limits;
  /** Calls at a time, and the fraction of each rate, that the others must leave to it. */
  slots: number;
  fraction: number;
}

/** What a worker tells the others, and `status`, through the store. */
export interface Presence {
  at: number;
  host: string;
  pid: number;
  queues: string[];
  /** Its claims with a lower number have ended, whether or not their markers are gone. */
  oldestClaim: number;
  /** By model key. */
  stakes: Record<string, Stake>;
  /** What it is waiting out, by run. */
  troubles: Record<string, string>;
}

export const readPresence = (store: Store, id: string): Promise<Presence | undefined> =>
  getRecord(store, `${PREFIX}/${id}`);

export const readPresences = (store: Store): Promise<Map<string, Presence>> => getRecords(store, PREFIX);

export const writePresence = (store: Store, id: string, presence: Presence): Promise<void> =>
  putRecord(store, `${PREFIX}/${id}`, presence, { sync: false });

export const deletePresence = (store: Store, id: string): Promise<void> => deleteRecord(store, `${PREFIX}/${id}`);

export function isLive(presence: Presence | undefined): presence is Presence {
  return presence !== undefined && !hasExited(presence) && Date.now() - presence.at < SILENCE_MS;
}

/** Known at once for a worker on this machine. */
export function hasExited({ host, pid }: Presence): boolean {
  if (host !== HOST) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
