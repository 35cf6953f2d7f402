import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { minimalEnvironment, runProgram } from '../../../infra/run-program';
import { timed } from '../bench';
import { type Contender, MODEL, PEER_SET_UPS } from './contender';
import { INSPECT_VERSION, installInspect } from './install';

export const inspect: Contender = {
  name: `Inspect AI ${INSPECT_VERSION}`,
  setUps: PEER_SET_UPS,
  async run(bench, jobs, setUp) {
    const python = await installInspect();
    const folder = mkdtempSync(join(bench.folder, 'inspect-'));
    const env = { ...minimalEnvironment(), HOME: folder, BENCH_API_KEY: 'none' };
    const file = bench.write('inspect-jobs.json', JSON.stringify(jobs));
    const args = [join(__dirname, 'inspect_task.py'), file, MODEL, bench.server.url, JSON.stringify(setUp), folder];
    const { seconds } = await timed(() => runProgram(python, args, { env }));
    return { seconds, stats: await bench.server.stats() };
  },
};
