import type { Command } from 'commander';
import type { LimitsOptions, ModelLimits } from '../../api/limits';
import { limitFlags, optionsOf, placeFlags } from '../flags';
import { columns, whole } from '../output/figures';
import { print } from '../output/print';

export function limitsCommand(program: Command): void {
  const command = program
    .command('limits')
    .description("show or change the models' limits, also while runs are going")
    .argument('[name]', "only this run's models")
    .option('--model <model>', 'only the model of this name, id or role')
    .option('--clear', "go back to the runs' own limits");
  placeFlags(limitFlags(command)).action(async (run: string | undefined, flags) => {
    const { limits } = await import('../../api/limits.js');
    print(flags, await limits({ ...optionsOf<LimitsOptions>(flags), run }), limitsText);
  });
}

function limitsText(models: ModelLimits[]): string {
  const rows = models.map((limits) => [
    limits.model,
    ...(['concurrency', 'rpm', 'tpm'] as const).map((name) => {
      const value = limits[name];
      const source = value === limits.set[name] ? ' (set)' : value === limits.learned[name] ? ' (learned)' : '';
      return value === null ? 'none' : whole(value) + source;
    }),
  ]);
  return columns([['model', 'concurrency', 'rpm', 'tpm'], ...rows]);
}
