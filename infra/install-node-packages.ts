import { join } from 'node:path';
import { buildOnce, cacheFolder } from './cache';
import type { Notify } from './notify';
import { runProgram } from './run-program';

/** npm resolves dependencies as of this date, so that every user gets the versions that were tested. */
const PUBLISHED_BEFORE = '2027-01-04';

export function nodePackagesFolder(specs: readonly string[]): string {
  return join(cacheFolder(), 'programs', specs.join('+').replace(/[@/]/g, '-').replace(/^-/, ''));
}

/**
 * Installs npm packages such as `name@1.2.3` for this user, once, and gives the folder to require them from. The model
 * runtimes come this way because they are large, most runs need none, and as dependencies they would run install
 * scripts that download or compile more, and fail where they cannot.
 */
export async function installNodePackages(
  specs: readonly string[],
  { optional }: { optional: boolean },
  notify: Notify,
): Promise<string> {
  const folder = nodePackagesFolder(specs);
  await buildOnce(folder, notify, async (prefix) => {
    notify(`Installing ${specs[0]} from npm into ${cacheFolder()} (first use only)`);
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--global=false', `--before=${PUBLISHED_BEFORE}`];
    const kinds = optional ? '--include=optional' : '--omit=optional';
    await runProgram('npm', ['install', '--prefix', prefix, ...flags, kinds, ...specs]).catch((cause: Error) => {
      const remedy = 'Check that npm is on PATH and reaches its registry, and try again.';
      throw new Error(`Could not install ${specs[0]}. ${remedy}\n${cause.message}`, { cause });
    });
  });
  return folder;
}
