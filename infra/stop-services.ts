import { existsSync, statSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { endProcess } from './end-process';
import { isAlive } from './process-identity';
import { readRecord, recordFile, servicesFolder } from './service-record';
import { withLock } from './with-lock';

const stopMarker = (home: string): string => join(servicesFolder(home), 'stopped');

/** Changes with each `stopServices`. A command that restarts dead services tells by it that they were stopped on purpose. */
export function lastStop(home: string): number | undefined {
  return statSync(stopMarker(home), { throwIfNoEntry: false })?.mtimeMs;
}

/** Stops every background service of a home, and names those that were running. */
export async function stopServices(home: string): Promise<string[]> {
  if (!existsSync(servicesFolder(home))) return [];
  await writeFile(stopMarker(home), '');
  const files = await readdir(servicesFolder(home));
  const names = files.filter((file) => file.endsWith('.json')).map((file) => basename(file, '.json'));
  const workers = names.filter((name) => Object.keys(readRecord(home, name)?.ports ?? {}).length === 0);
  const servers = names.filter((name) => !workers.includes(name));

  // Workers go first, because they need Temporal and the model to hand back their work.
  const stopped = await stopAll(home, workers);
  await Promise.all(workers.map((name) => rm(recordFile(home, name), { force: true })));
  return [...stopped, ...(await stopAll(home, servers))];
}

async function stopAll(home: string, names: readonly string[]): Promise<string[]> {
  const stop = async (name: string): Promise<string[]> => {
    const record = readRecord(home, name);
    if (!record || !isAlive(record.process)) return [];
    await endProcess(record.process);
    return [name];
  };
  return (await Promise.all(names.map((name) => withLock(recordFile(home, name), () => stop(name))))).flat();
}
