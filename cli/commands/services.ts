import type { Command } from 'commander';
import { optionsOf } from '../flags';
import { print } from '../output/print';

export function upCommand(program: Command): void {
  program
    .command('up')
    .description('start Temporal for this home; a run does so by itself')
    .option('--config <file>', 'the settings file')
    .option('--json', 'print one JSON value')
    .action(async (flags) => {
      const { up } = await import('../../api/services.js');
      print(
        flags,
        await up(optionsOf(flags)),
        ({ address, ui }) => `Temporal: ${address}${ui ? `\nTemporal UI: ${ui}` : ''}`,
      );
    });
}

export function downCommand(program: Command): void {
  program
    .command('down')
    .description("stop this home's background workers, local model and Temporal")
    .option('--json', 'print one JSON value')
    .action(async (flags) => {
      const { down } = await import('../../api/services.js');
      print(flags, await down(), ({ stopped }) =>
        stopped.length ? `Stopped ${stopped.join(', ')}` : 'Nothing was running.',
      );
    });
}
