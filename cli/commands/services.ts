// The commands for long-lived processes: worker, up and down.
import { once } from 'node:events';
import type { Command } from 'commander';
import type { WorkerOptions } from '../../api/worker';
import { commaList, modelFlags, optionsOf, placeFlags, repeated } from '../flags';
import { print } from '../output/print';
import { interruption } from '../with-progress';

export function workerCommand(program: Command): void {
  const command = program
    .command('worker')
    .description('serve queues here, for any run in the same store')
    .option(
      '--queue <name>',
      'workflows, media, or a model or role; repeatable (default: all but dedicated models)',
      commaList,
    )
    .option('--method <file>', 'an own method whose workflows to serve; repeatable', repeated)
    .option('--metrics <[host:]port>', 'serve Prometheus metrics (default host: 127.0.0.1)');
  placeFlags(modelFlags(command)).action(async (flags) => {
    const { worker } = await import('../../api/worker.js');
    const signal = interruption('Stopping, and storing the replies in flight.', 0);
    const interrupted = once(signal, 'abort');
    const options = { ...optionsOf<WorkerOptions>(flags), methods: flags.method, signal };
    const started = await worker(options).catch((error: unknown) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
    if (!started) return;
    const { queues, ended, stop } = started;
    print(flags, { queues }, () => `Serving ${queues.join(', ')}`);
    await Promise.race([ended, interrupted]).finally(stop);
  });
}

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
