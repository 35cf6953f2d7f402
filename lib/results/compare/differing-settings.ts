import { comparableSettings, type Manifest } from '../../core/manifest';
import type { VariantResults } from '../stored/run-results';

export interface SettingDifference {
  /** A path such as `options.window`, `prompts.answer`, `models.reasoner.id` or `data.captionsHash`. */
  setting: string;
  /** Null where the side has no such setting. */
  a: unknown;
  b: unknown;
}

export interface RunVariant extends VariantResults {
  manifest: Manifest;
}

export function differingSettings(a: RunVariant, b: RunVariant): SettingDifference[] {
  const [ofA, ofB] = [new Map(leaves(settingsOf(a))), new Map(leaves(settingsOf(b)))];
  const [comparedA, comparedB] = [a, b].map(
    (side) => new Map(leaves({ ...settingsOf(side), ...comparableSettings(side.variant) })),
  );
  return [...new Set([...ofA.keys(), ...ofB.keys()])]
    .filter(
      (setting) => JSON.stringify(comparedA?.get(setting) ?? null) !== JSON.stringify(comparedB?.get(setting) ?? null),
    )
    .filter((setting) => JSON.stringify(ofA.get(setting)) !== JSON.stringify(ofB.get(setting)))
    .map((setting) => ({ setting, a: ofA.get(setting) ?? null, b: ofB.get(setting) ?? null }));
}

function settingsOf({ manifest, variant, rows }: RunVariant): object {
  const { method, code, options, prompts, examples, roles } = variant;
  const used = rows.flatMap(({ outcome }) => outcome?.usage ?? []);
  const models = [...new Set([...roles, ...used.map(({ role }) => role)])].map((role) => {
    const served = new Set(used.filter((row) => row.role === role).flatMap((row) => row.served));
    return [role, { ...manifest.models[role]?.identity, served: [...served].sort() }];
  });
  const { data, frameSize, vidqaVersion } = manifest;
  return {
    method,
    code,
    options,
    prompts,
    examples,
    models: Object.fromEntries(models),
    data,
    frameSize,
    vidqaVersion,
  };
}

function leaves(value: unknown, path: string[] = []): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[path.join('.'), value]];
  return Object.entries(value).flatMap(([key, part]) => leaves(part, [...path, key]));
}
