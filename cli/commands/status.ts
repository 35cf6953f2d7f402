// The commands that show the state of runs: status and list.
import type { Command } from 'commander';
import type { ListedRun } from '../../api/status';
import { optionsOf, placeFlags } from '../flags';
import { columns, whole } from '../output/figures';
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

export function listCommand(program: Command): void {
  placeFlags(program.command('list').description('the runs')).action(async (flags) => {
    const { list } = await import('../../api/status.js');
    print(flags, await list(optionsOf(flags)), listText);
  });
}

function listText(runs: ListedRun[]): string {
  if (runs.length === 0) return 'There are no runs yet.';
  const rows = runs.map(({ name, state, methods, createdAt, ended, questions }) => [
    ...[name, state, methods.join(','), createdAt.slice(0, 16).replace('T', ' ')],
    `${whole(ended)}/${whole(questions)}`,
  ]);
  return columns([['name', 'state', 'methods', 'started (UTC)', 'questions'], ...rows], 4);
}
