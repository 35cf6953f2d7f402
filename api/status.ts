import { messageOf } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import { type RunState, type RunStatus, readRunState, runStatus } from '../lib/results/run-status';
import { readRunResults } from '../lib/results/stored/run-results';
import { openStore } from '../lib/store/open-store';
import { RunStore } from '../lib/store/runs/run-store';
import { readLaunchRecords } from './settings/launch-record';
import { type Place, readSettings } from './settings/settings';
import { withRun } from './settings/with-run';

export interface ListedRun {
  name: string;
  state: RunState['state'];
  methods: string[];
  /** Counted over all variants. */
  questions: number;
  ended: number;
  createdAt: string;
  store: string;
}

/** A run's figures so far; without a name, the latest run's. `evidence` is a file of spans to score the answers' moments against. */
export async function status(name?: string, options: Place & { evidence?: string } = {}): Promise<RunStatus> {
  const chosen = name ?? (await list(options)).at(-1)?.name;
  if (chosen === undefined) throw new InputError('There are no runs yet. Start one with "vidqa run".');
  return withRun(chosen, options, async ({ run }) => {
    const { evidence } = options;
    const spans = evidence
      ? await (await import('../lib/datasets/read-evidence-spans.js')).readEvidenceSpans(evidence)
      : undefined;
    const results = await readRunResults(run);
    return runStatus(results, await readRunState(run, results), spans);
  });
}

/** The runs in the store, and those that this home started in other stores, oldest first. */
export async function list(place: Place = {}): Promise<ListedRun[]> {
  const { home, store, notify } = await readSettings(place);
  const records = place.store ? [] : [...(await readLaunchRecords(home))];
  const listed = await listIn(store);
  for (const other of new Set(records.map(([, record]) => record.store).filter((each) => each !== store))) {
    const names = records.filter(([, record]) => record.store === other).map(([name]) => name);
    await listIn(other, names).then(
      (found) => listed.push(...found),
      (error: unknown) => notify(`Warning: ${messageOf(error)}`),
    );
  }
  return listed.sort((a, b) => a.createdAt.localeCompare(b.createdAt));

  async function listIn(location: string, names?: string[]): Promise<ListedRun[]> {
    const opened = await openStore(location);
    try {
      const found: ListedRun[] = [];
      for (const name of (await RunStore.names(opened)).filter((each) => names?.includes(each) ?? true)) {
        try {
          found.push(await describe(new RunStore(opened, name)));
        } catch (error) {
          notify(`Warning: ${name}: ${messageOf(error)}`);
        }
      }
      return found;
    } finally {
      opened.close();
    }
  }
}

async function describe(run: RunStore): Promise<ListedRun> {
  const results = await readRunResults(run);
  const { variants, createdAt } = results.manifest;
  const rows = results.variants.flatMap((variant) => variant.rows);
  return {
    name: run.name,
    state: (await readRunState(run, results)).state,
    methods: [...new Set(variants.map(({ method }) => method))],
    questions: rows.length,
    ended: rows.filter(({ outcome }) => outcome).length,
    createdAt,
    store: run.store.location,
  };
}

export type { Interval } from '../lib/results/scoring/intervals';
