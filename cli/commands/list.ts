import type { Command } from 'commander';
import type { ListedRun } from '../../api/status';
import { optionsOf, placeFlags } from '../flags';
import { columns, whole } from '../output/figures';
import { print } from '../output/print';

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
