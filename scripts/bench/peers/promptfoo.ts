import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { minimalEnvironment, runProgram } from '../../../infra/run-program';
import { promptsOf } from '../prompts';
import { type Contender, PEER_SET_UPS } from './contender';
import { installPromptfoo, PROMPTFOO_VERSION } from './install';

/** promptfoo reports usage even when told not to, so it runs only where loopback is the whole network. */
function withoutNetwork(...command: string[]): Promise<string> {
  const namespace = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const env = minimalEnvironment();
  return runProgram('unshare', [...namespace, ...command], { env: { ...env, PATH: `${env.PATH}:/usr/sbin:/sbin` } });
}

/** A test case for each call: it has no step that waits for many calls, so the answer's prompt is one more case. */
export const promptfoo: Contender = {
  name: `promptfoo ${PROMPTFOO_VERSION}`,
  setUps: PEER_SET_UPS,
  obstacle: () =>
    withoutNetwork('true').then(
      () => undefined,
      () => 'not run, because `unshare` and `ip` could not make a network namespace here',
    ),
  async run(bench, jobs, setUp) {
    const program = await installPromptfoo();
    const folder = mkdtempSync(join(bench.folder, 'promptfoo-'));
    const tests = jobs.flatMap(promptsOf).map((text) => JSON.stringify({ vars: { text } }));
    writeFileSync(join(folder, 'tests.jsonl'), tests.join('\n'));
    const node = [process.execPath, '--import', pathToFileURL(require.resolve('tsx')).href];
    await withoutNetwork(...node, join(__dirname, 'promptfoo-inside.ts'), folder, JSON.stringify(setUp), ...program);
    return JSON.parse(readFileSync(join(folder, 'timing.json'), 'utf8'));
  },
};
