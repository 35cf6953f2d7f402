import { InputError } from '../../core/input-error';
import type { RunResults, VariantResults } from '../stored/run-results';

/** The variant of that name; without a name, the run's only one. */
export function pickVariant({ manifest, variants }: RunResults, name?: string): VariantResults {
  const matches = variants.filter(({ variant }) => name === undefined || variant.name === name);
  if (matches.length === 1 && matches[0]) return matches[0];
  const fault = name === undefined ? `has ${variants.length} variants` : `has no variant "${name}"`;
  const names = variants.map(({ variant }) => `\n  ${variant.name}`).join('');
  throw new InputError(`Run "${manifest.name}" ${fault}. Name one of:${names}`);
}
