import pMap from 'p-map';
import { InputError } from '../lib/core/input-error';
import { readRunState } from '../lib/results/run-status';
import { type RunResults, readRunResults } from '../lib/results/stored/run-results';
import { normalLocation, openStore } from '../lib/store/open-store';
import { recordNames } from '../lib/store/records';
import { RunStore } from '../lib/store/runs/run-store';
import type { Store } from '../lib/store/store';
import { type CopyCounts, copyUsed } from './copy/copy-used';
import { identityDifferences } from './prepare/identity';
import type { Place } from './settings/settings';
import { withRun } from './settings/with-run';

const RECORDS_AT_ONCE = 16;

export interface CopyOptions extends Place {
  /** A folder or `s3://bucket/prefix`. */
  to: string;
}

export interface Copied extends CopyCounts {
  name: string;
  store: string;
}

/** Copies a run to another store, with all that it takes to read it and to replay it there. */
export function copy(name: string, options: CopyOptions): Promise<Copied> {
  return withRun(name, options, async ({ run, settings }) => {
    if (!options.to || normalLocation(options.to) === run.store.location)
      throw new InputError(`--to takes another store than the run's own, which is ${run.store.location}.`);
    const results = await readRunResults(run);
    // A running run would add outcomes during the copy, and the replies behind those would be missing from it.
    if ((await readRunState(run, results)).state === 'running')
      throw new InputError(`The run "${name}" is running. Wait for it to end, or use "vidqa pause ${name}".`);

    const to = await openStore(options.to, { create: true });
    try {
      const target = new RunStore(to, name);
      await checkTarget(target, results);
      const counts = await copyUsed(run, results, to);
      await copyRecords(run.store, to, run.prefix);
      if (counts.conflicts > 0) {
        settings.notify(
          `Warning: ${to.location} has other replies to ${counts.conflicts} of the run's requests, and keeps them. ` +
            'The table is the same there, but a replay may differ. For an exact one, copy to an empty store.',
        );
      }
      return { name, store: to.location, ...counts };
    } finally {
      to.close();
    }
  });
}

async function checkTarget(target: RunStore, { manifest, control }: RunResults): Promise<void> {
  const [there, itsControl] = await Promise.all([target.manifest.get(), target.control.get()]);
  if (!there) return;
  const where = target.store.location;
  const differences = identityDifferences(there, manifest);
  if (differences.length > 0 || there.createdAt !== manifest.createdAt) {
    throw new InputError([
      `${where} has another run called "${target.name}", started at ${there.createdAt}. Copy to another store.`,
      ...differences,
    ]);
  }
  if ((itsControl?.epoch ?? 0) > control.epoch)
    throw new InputError(
      `The run "${target.name}" has gone on in ${where} since it was copied. Copy to another store.`,
    );
}

/**
 * Copies sub-folders first. The manifest so arrives last, and an interrupted copy reads as damaged, not as complete.
 */
async function copyRecords(from: Store, to: Store, prefix: string): Promise<void> {
  const names = await from.list(prefix);
  const isRecord = (name: string): boolean => recordNames([name]).length > 0;
  for (const folder of names.filter((name) => !isRecord(name))) await copyRecords(from, to, `${prefix}/${folder}`);
  const copyOne = async (name: string): Promise<void> => {
    const bytes = await from.get(`${prefix}/${name}`);
    if (bytes) await to.put(`${prefix}/${name}`, bytes);
  };
  await pMap(names.filter(isRecord), copyOne, { concurrency: RECORDS_AT_ONCE });
}
