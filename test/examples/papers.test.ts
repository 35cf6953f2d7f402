import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../../infra/programs';
import { CLI, useLab } from '../support/lab';
import { makeNumberedVideo } from '../support/videos';

const FOLDER = join(__dirname, '../../examples/papers');
/** How many variants each of a script's runs has. */
const VARIANTS = {
  'vidctx-captions-only.sh': [2],
  'vidctx-context.sh': [5],
  'vidctx-frames.sh': [7],
  'vidctx-pooling.sh': [3, 2, 1],
  'videoevent-prompts.sh': [2],
  'videoevent-table-1.sh': [6],
  'videoevent-table-2.sh': [4],
  'videoevent-table-3.sh': [5],
  'videoevent-table-4.sh': [3],
  'videoevent-table-5.sh': [6],
};
const lab = useLab();

beforeAll(async () => {
  lab.write('my videos/.keep', '');
  await makeNumberedVideo(await findProgram('ffmpeg', () => {}), join(lab.folder, 'my videos/v0.mp4'), {
    seconds: 10,
    rate: 2,
  });
  lab.writeConfig({ models: { m: { baseUrl: lab.server.url, rawLogits: true } } });
  // The lab stops the services of the homes that its own commands have used.
  await lab.vidqa(['list']);
});

async function results(script: string, action: string) {
  const [, QUESTIONS, , CAPTIONS] = lab.data(1);
  const env = {
    ...{ PATH: process.env.PATH, HOME: process.env.HOME, VIDQA_HOME: lab.home, VIDQA_TEMPORAL_PORT: '0' },
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(XDG_|VIDQA_CACHE|VIDQA_FF)/.test(name))),
    ...{ QUESTIONS, CAPTIONS, VIDEOS: 'my videos', MODEL: 'm', RAW_LOGITS: '1', ACTION: action, VIDQA: `node ${CLI}` },
  };
  const { stdout } = await promisify(execFile)(join(FOLDER, script), ['--json'], { cwd: lab.folder, env });
  return stdout.split(/^(?=\{)/m).map((text) => JSON.parse(text));
}

test('every script is tested', () => {
  expect(readdirSync(FOLDER).sort()).toEqual(['common.sh', ...Object.keys(VARIANTS)]);
});

// A plan takes the same arguments and runs the same methods, in a fraction of a run's time.
test.each(Object.entries(VARIANTS))('%s is planned as written', async (script, counts) => {
  const plans = await results(script, 'plan');
  expect(plans.map(({ variants }) => variants.length)).toEqual(counts);
  expect(plans.flatMap(({ warnings }) => warnings)).toEqual([]);
});

test('Table 1 runs as written, and a plan then finds every reply of every method stored', async () => {
  const [{ variants, usage }] = await results('videoevent-table-1.sh', 'run');
  expect(variants.map(({ answered }: any) => answered)).toEqual([1, 1, 1, 1, 1, 1]);
  const [{ calls, stored }] = await results('videoevent-table-1.sh', 'plan');
  expect([calls.high, stored]).toEqual([0, usage.calls]);
  expect(usage.withEmptyCache.calls).toBe(usage.calls);
});
