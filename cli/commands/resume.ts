import type { Command } from 'commander';
import type { ResumeOptions } from '../../api/resume';
import { FAILURE_CAUSES } from '../../lib/core/failure';
import { commaList, launchFlags, optionsOf, placeFlags, serverFlags } from '../flags';
import { conclude, withProgress } from '../with-progress';

export function resumeCommand(program: Command): void {
  goingOn(program.command('resume').description('go on with a run'), 'resume');
}

export function retryCommand(program: Command): void {
  const command = program.command('retry').description("ask a run's failed questions again");
  goingOn(command.option('--cause <causes>', `only those of: ${FAILURE_CAUSES.join(', ')}`, commaList), 'retry');
}

function goingOn(command: Command, call: 'resume' | 'retry'): void {
  placeFlags(serverFlags(launchFlags(command.argument('<name>'))))
    .option('--detach', 'go on in the background')
    .action(async (name: string, flags) => {
      const library = await import('../../api/resume.js');
      conclude(
        await withProgress((supervision) =>
          library[call](name, { ...optionsOf<ResumeOptions>(flags), ...supervision }),
        ),
        flags,
      );
    });
}
