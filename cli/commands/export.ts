import type { Command } from 'commander';
import { optionsOf, placeFlags } from '../flags';
import { deliver, print } from '../output/print';

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("a run's predictions, as a table or a leaderboard's file")
    .argument('<name>')
    .option('--format <format>', 'jsonl, csv, kaggle, egoschema or star', 'jsonl')
    .option('--variant <name>', 'one variant of a sweep')
    .option('--fill', "guess where a leaderboard's file would have a gap")
    .option('-o, --output <file>', 'default: standard output');
  placeFlags(command).action(async (name: string, flags) => {
    const { exportRun } = await import('../../api/export.js');
    const text = await exportRun(name, optionsOf(flags));
    if (!flags.json || flags.output || /csv|kaggle/.test(flags.format)) return deliver(flags, text);
    print(flags, JSON.parse(flags.format === 'jsonl' ? `[${text.trimEnd().replaceAll('\n', ',')}]` : text), String);
  });
}
