import type { Command } from 'commander';
import { optionsOf, placeFlags } from '../flags';
import { whole } from '../output/figures';
import { print } from '../output/print';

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
