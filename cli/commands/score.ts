import type { Command } from 'commander';
import { optionsOf, questionFlags } from '../flags';
import { print } from '../output/print';
import { scoresText } from '../output/status-text';

export function scoreCommand(program: Command): void {
  questionFlags(program.command('score').description("score another tool's predictions"))
    .requiredOption('--predictions <file>')
    .option('--prediction-format <format>', 'index, index1, letter or text, where that file leaves it open')
    .option('--json', 'print one JSON value')
    .action(async (flags) => {
      const { score } = await import('../../api/score.js');
      print(flags, await score(optionsOf(flags)), (variant) => scoresText([variant]));
    });
}
