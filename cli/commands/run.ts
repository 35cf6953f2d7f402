import type { Command } from 'commander';
import type { RunOptions } from '../../api/prepare/run-options';
import { optionsOf, runFlags } from '../flags';
import { conclude, withProgress } from '../with-progress';

export function runCommand(program: Command): void {
  runFlags(program.command('run').description('start a run; the same command again resumes it'))
    .option('--detach', 'go on in the background')
    .action(async (methods: string, flags) => {
      const { run } = await import('../../api/run.js');
      conclude(
        await withProgress((supervision) => run({ ...optionsOf<RunOptions>(flags), ...supervision, methods })),
        flags,
      );
    });
}
