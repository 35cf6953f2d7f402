import { InputError } from '../lib/core/input-error';
import { LIMIT_NAMES, type Limits, limitsInForce, lowestLimits, type RunModel } from '../lib/core/model';
import { changeManualLimits, readManualLimits } from '../lib/models/quota/manual-limits';
import { openStore } from '../lib/store/open-store';
import { RunStore } from '../lib/store/runs/run-store';
import type { Store } from '../lib/store/store';
import { withClient } from './launch/temporal-target';
import { checkLaunchOptions } from './prepare/run-options';
import { limitsIn } from './settings/endpoints';
import { nearestName } from './settings/nearest-name';
import { type Place, readSettings, type Settings } from './settings/settings';
import { withRun } from './settings/with-run';

export interface LimitsOptions extends Place, Limits {
  /** Only this run's models. Default: those of every run in the store. */
  run?: string;
  /** Only the model of this name, id or role. */
  model?: string;
  /** Takes away what earlier calls set. */
  clear?: boolean;
}

export interface ModelLimits {
  model: string;
  /** In force now. Null is no limit. */
  concurrency: number;
  rpm: number | null;
  tpm: number | null;
  /** What `limits` has set, and what the provider has said. */
  set: Limits;
  learned: Limits;
}

type UsedModel = RunModel & { roles: string[]; wanted: Limits };

/** Shows the models' limits, after changing those that are given. Every worker follows within 10 s. */
export async function limits(options: LimitsOptions = {}): Promise<ModelLimits[]> {
  checkLaunchOptions(options);
  if (options.run)
    return withRun(options.run, options, ({ run, settings }) => limitsOf(run.store, settings, [run.name], options));
  const settings = await readSettings(options);
  const store = await openStore(settings.store);
  try {
    return await limitsOf(store, settings, await RunStore.names(store), options);
  } finally {
    store.close();
  }
}

async function limitsOf(
  store: Store,
  settings: Settings,
  runs: string[],
  options: LimitsOptions,
): Promise<ModelLimits[]> {
  const all = await modelsOf(store, runs);
  const { model: wanted, clear } = options;
  const models = all.filter(({ name, identity, roles }) => !wanted || [name, identity.id, ...roles].includes(wanted));
  const change = {
    ...(clear && Object.fromEntries(LIMIT_NAMES.map((name) => [name, undefined]))),
    ...limitsIn(options),
  };
  const changes = Object.keys(change).length > 0;
  if (models.length === 0 && (wanted || changes)) {
    throw new InputError(
      `No run in ${store.location} uses ${wanted ? `"${wanted}"` : 'a model'}. ${nearestName(
        wanted ?? '',
        all.map(({ name }) => name),
      )}`,
    );
  }
  if (changes)
    await changeManualLimits(
      store,
      models.map(({ key }) => key),
      change,
    );

  const inUse = await withClient(settings, async (client) => {
    const { announceStoreChange, quotasInUse } = await import('../workers/coordinator-client.js');
    if (changes) await announceStoreChange(client);
    return quotasInUse(client);
  }).catch((error: Error) => settings.notify(`Warning: Temporal was not reached: ${error.message}`));
  const manual = await readManualLimits(store);
  return models.map(({ name, key, wanted }) => {
    const quotas = (inUse || []).filter(({ sources }) => sources.some(({ model }) => model === key));
    const set = manual[key] ?? {};
    const learned = lowestLimits(quotas.map((quota) => quota.learned));
    // The workers have yet to read what was set just now.
    const sources = quotas
      .flatMap((quota) => quota.sources)
      .map((each) => (each.model === key ? { ...each, manual: set } : each));
    return {
      model: name,
      ...limitsInForce(sources.length > 0 ? sources : [{ wanted, manual: set }], [learned]),
      set,
      learned,
    };
  });
}

/** Each model with the limits of the run that was last started on it. */
async function modelsOf(store: Store, runs: string[]): Promise<UsedModel[]> {
  const records = await Promise.all(
    runs.map((name) => new RunStore(store, name)).map((run) => Promise.all([run.manifest.get(), run.control.get()])),
  );
  const models = new Map<string, UsedModel>();
  for (const [manifest, control] of records.sort(([, a], [, b]) => (a?.epoch ?? 0) - (b?.epoch ?? 0))) {
    for (const [role, model] of Object.entries(manifest?.models ?? {})) {
      models.set(model.key, {
        ...model,
        roles: [...(models.get(model.key)?.roles ?? []), role],
        wanted: control?.limits[model.key] ?? {},
      });
    }
  }
  return [...models.values()];
}
