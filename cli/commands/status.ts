import type { Command } from 'commander';
import { optionsOf, placeFlags } from '../flags';
import { print } from '../output/print';
import { statusText } from '../output/status-text';

export function statusCommand(program: Command): void {
  placeFlags(
    program
      .command('status')
      .description("a run's state, accuracy and cost")
      .argument('[name]', 'default: the latest run'),
  )
    .option('--evidence <file>', "spans to score the answers' moments against")
    .action(async (name: string | undefined, flags) => {
      const { status } = await import('../../api/status.js');
      print(flags, await status(name, optionsOf(flags)), statusText);
    });
}
