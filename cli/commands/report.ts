import { type Command, Option } from 'commander';
import type { ReportOptions } from '../../api/report';
import { number, optionsOf, placeFlags } from '../flags';
import { deliver, print } from '../output/print';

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
    else await deliver(flags, await table(names, { ...options, format: flags.format }));
  });
}
