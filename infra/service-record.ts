import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ProcessIdentity } from './process-identity';

/** What a home remembers of a background service. It outlasts the process, so that a restart finds the ports. */
export interface ServiceRecord {
  process: ProcessIdentity;
  /** Identifies the home that wrote the record, so that a copy of that home does not use or stop its processes. */
  home: string;
  ports: Record<string, number>;
  ready: boolean;
}

export function servicesFolder(home: string): string {
  return resolve(home, 'services');
}

export function recordFile(home: string, name: string): string {
  return join(servicesFolder(home), `${name}.json`);
}

export function readRecord(home: string, name: string): ServiceRecord | undefined {
  try {
    const record: ServiceRecord = JSON.parse(readFileSync(recordFile(home, name), 'utf8'));
    return record.home === homeIdentity(home) ? record : undefined;
  } catch {
    // Absent, or emptied by a power cut, which ended the process too.
    return undefined;
  }
}

/** Synchronous, so that next to no time passes between starting a process and remembering it. */
export function writeRecord(home: string, name: string, record: Omit<ServiceRecord, 'home'>): void {
  const file = recordFile(home, name);
  writeFileSync(`${file}.new`, JSON.stringify({ ...record, home: homeIdentity(home) }), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

/** The folder's inode number, which is the same under any path to it and after it is renamed. */
function homeIdentity(home: string): string {
  return String(statSync(home, { bigint: true }).ino);
}
