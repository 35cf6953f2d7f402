import type { Command } from 'commander';
import { optionsOf, placeFlags } from '../flags';
import { print } from '../output/print';

export function pauseCommand(program: Command): void {
  stopping(program.command('pause').description("stop a run's spending until it is resumed"), 'pause');
}

export function cancelCommand(program: Command): void {
  stopping(program.command('cancel').description('stop a run and end its workflows; its results stay'), 'cancel');
}

function stopping(command: Command, call: 'pause' | 'cancel'): void {
  placeFlags(command.argument('<name>')).action(async (name: string, flags) => {
    const library = await import('../../api/pause.js');
    print(flags, await library[call](name, optionsOf(flags)), ({ state }) => `Run ${name}: ${state}`);
  });
}
