// The commands that start and stop a run: run, resume, retry, pause and cancel.
import type { Command } from 'commander';
import type { RunOptions } from '../../api/prepare/run-options';
import type { ResumeOptions } from '../../api/resume';
import { FAILURE_CAUSES } from '../../lib/core/failure';
import { commaList, launchFlags, optionsOf, placeFlags, runFlags, serverFlags } from '../flags';
import { print } from '../output/print';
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

export function resumeCommand(program: Command): void {
  addResumeAction(program.command('resume').description('go on with a run'), 'resume');
}

export function retryCommand(program: Command): void {
  const command = program.command('retry').description("ask a run's failed questions again");
  addResumeAction(
    command.option('--cause <causes>', `only those of: ${FAILURE_CAUSES.join(', ')}`, commaList),
    'retry',
  );
}

function addResumeAction(command: Command, call: 'resume' | 'retry'): void {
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

export function pauseCommand(program: Command): void {
  addStopAction(program.command('pause').description("stop a run's spending until it is resumed"), 'pause');
}

export function cancelCommand(program: Command): void {
  addStopAction(program.command('cancel').description('stop a run and end its workflows; its results stay'), 'cancel');
}

function addStopAction(command: Command, call: 'pause' | 'cancel'): void {
  placeFlags(command.argument('<name>')).action(async (name: string, flags) => {
    const library = await import('../../api/pause.js');
    print(flags, await library[call](name, optionsOf(flags)), ({ state }) => `Run ${name}: ${state}`);
  });
}
