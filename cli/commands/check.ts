import type { Command } from 'commander';
import type { Checked, CheckOptions } from '../../api/check';
import { optionsOf, runFlags } from '../flags';
import { whole } from '../output/figures';
import { EXIT, print } from '../output/print';

export function checkCommand(program: Command): void {
  runFlags(program.command('check').description("every fault of a run's data and models, with nothing spent"))
    .option('--call', 'buy up to four tiny calls a model: replies, pictures, log-probabilities, embeddings')
    .action(async (methods: string, flags) => {
      const { check } = await import('../../api/check.js');
      const checked = await check({ ...optionsOf<CheckOptions>(flags), methods });
      print(flags, checked, checkedText);
      if (!checked.ok) process.exitCode = EXIT.badInput;
    });
}

function checkedText({ ok, questions, videos, models, faults, warnings }: Checked): string {
  return [
    `Read ${whole(questions)} question(s)${videos > 0 ? ` and ${whole(videos)} readable video(s)` : ''}.`,
    ...models.flatMap(({ name, roles, passed, notProbed }) => [
      `Model ${name}, as ${roles.join(' and ')}${passed.length > 0 ? `: ${passed.join(', ')}` : ''}`,
      ...notProbed.map((what) => `  Not probed: ${what}.`),
    ]),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...faults.map((fault) => `Fault: ${fault}`),
    ok ? 'No faults.' : `${faults.length} fault(s).`,
  ].join('\n');
}
