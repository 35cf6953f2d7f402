// The commands that write a run's results elsewhere: report, export and copy.
import { type Command, Option } from 'commander';
import type { ReportOptions } from '../../api/report';
import { number, optionsOf, placeFlags } from '../flags';
import { whole } from '../output/figures';
import { print, writeOutput } from '../output/print';

export function reportCommand(program: Command): void {
  const command = program
    .command('report')
    .description('an HTML report on runs, or their table as Markdown or LaTeX')
    .argument('<names...>')
    .addOption(new Option('--format <format>').choices(['html', 'markdown', 'latex']).default('html'))
    .option('-o, --output <file>', 'default: NAME.html, or standard output for a table')
    .option('--evidence <file>', "spans to score the answers' moments against")
    .option('--clips <n>', "for how many questions to cut the events' clips (default: 20)", number);
  placeFlags(command).action(async (names: string[], flags) => {
    const { report, table } = await import('../../api/report.js');
    const options = optionsOf<ReportOptions>(flags);
    if (flags.format === 'html') print(flags, await report(names, options), ({ file }) => `Wrote ${file}`);
    else await writeOutput(flags, await table(names, { ...options, format: flags.format }));
  });
}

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
    if (!flags.json || flags.output || /csv|kaggle/.test(flags.format)) return writeOutput(flags, text);
    print(flags, JSON.parse(flags.format === 'jsonl' ? `[${text.trimEnd().replaceAll('\n', ',')}]` : text), String);
  });
}

export function copyCommand(program: Command): void {
  const command = program
    .command('copy')
    .description('copy a run, with the replies that it used, to another store')
    .argument('<name>')
    .requiredOption('--to <store>', 'a folder or s3://bucket/prefix');
  placeFlags(command).action(async (name: string, flags) => {
    const { copy } = await import('../../api/copy.js');
    print(
      flags,
      await copy(name, optionsOf(flags)),
      ({ store, replies, footage }) =>
        `Copied ${name} to ${store}, with ${whole(replies)} new replies and ${whole(footage)} frames and clips.`,
    );
  });
}
