import type { Command } from 'commander';
import type { ResumeOptions } from '../../api/resume';
import { FAILURE_CAUSES } from '../../lib/core/failure';
import { attended, conclude } from '../attended';
import { commaList, conductFlags, optionsOf, placeFlags, serverFlags } from '../flags';

export function resumeCommand(program: Command): void {
  goingOn(program.command('resume').description('go on with a run'), 'resume');
}

export function retryCommand(program: Command): void {
  const command = program.command('retry').description("ask a run's failed questions again");
  goingOn(command.option('--cause <causes>', `only those of: ${FAILURE_CAUSES.join(', ')}`, commaList), 'retry');
}

function goingOn(command: Command, call: 'resume' | 'retry'): void {
  placeFlags(serverFlags(conductFlags(command.argument('<name>'))))
    .option('--detach', 'go on in the background')
    .action(async (name: string, flags) => {
      const library = await import('../../api/resume.js');
      conclude(
        await attended((attendance) => library[call](name, { ...optionsOf<ResumeOptions>(flags), ...attendance })),
        flags,
      );
    });
}
