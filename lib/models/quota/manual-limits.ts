import type { Limits } from '../../core/model';
import { getRecord, putRecord } from '../../store/records';
import type { Store } from '../../store/store';

/** What `vidqa limits` has set, by model key. It overrides the runs' own limits. */
export type ManualLimits = Record<string, Limits>;

const KEY = 'limits';

export async function readManualLimits(store: Store): Promise<ManualLimits> {
  return (await getRecord<ManualLimits>(store, KEY)) ?? {};
}

/** A limit that `change` gives as undefined is taken away. */
export async function changeManualLimits(store: Store, models: string[], change: Limits): Promise<void> {
  const before = await readManualLimits(store);
  const after = { ...before, ...Object.fromEntries(models.map((model) => [model, { ...before[model], ...change }])) };
  await putRecord(store, KEY, after);
}
