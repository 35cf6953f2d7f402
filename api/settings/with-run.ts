import { existsSync } from 'node:fs';
import { InputError } from '../../lib/core/input-error';
import { openStore } from '../../lib/store/open-store';
import { RunStore } from '../../lib/store/runs/run-store';
import { type LaunchRecord, readLaunchRecord } from './launch-record';
import { nearestName } from './nearest-name';
import { homeOf, type Place, readSettings, type Settings } from './settings';

export interface OpenedRun {
  run: RunStore;
  settings: Settings;
  /** Absent for a run that was started from another home. */
  record?: LaunchRecord;
}

/** Finds a run by name, in the store and with the settings file that it was started with. */
export async function withRun<T>(name: string, place: Place, work: (opened: OpenedRun) => Promise<T>): Promise<T> {
  const record = await readLaunchRecord(homeOf(place), name);
  const config = place.config ?? (record?.config && existsSync(record.config) ? record.config : undefined);
  const settings = await readSettings({ ...place, store: place.store ?? record?.store, config });
  const store = await openStore(settings.store);
  try {
    const run = new RunStore(store, name);
    if ((await store.list(run.prefix)).length === 0) {
      throw new InputError(
        `There is no run "${name}" in ${store.location}. ${nearestName(name, await RunStore.names(store))}`,
      );
    }
    return await work({ run, settings, record });
  } finally {
    store.close();
  }
}

export function withRuns<T>(
  names: readonly string[],
  place: Place,
  work: (opened: OpenedRun[]) => Promise<T>,
): Promise<T> {
  const [first, ...rest] = names;
  if (first === undefined) return work([]);
  return withRun(first, place, (opened) => withRuns(rest, place, (others) => work([opened, ...others])));
}
