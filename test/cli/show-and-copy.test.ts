import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../infra/programs';
import { useLab } from '../support/lab';
import { makeNumberedVideo } from '../support/videos';

const lab = useLab();
const run = (...more: string[]) => [
  'run',
  'videoevent',
  ...lab.data(2),
  '--videos',
  'videos',
  ...lab.model('m'),
  ...more,
];
let sent: string;

beforeAll(async () => {
  lab.write('videos/.keep', '');
  const ffmpeg = await findProgram('ffmpeg', () => {});
  for (const index of [0, 1])
    await makeNumberedVideo(ffmpeg, join(lab.folder, `videos/v${index}.mp4`), { seconds: 10, rate: 2 + index });
  await lab.script({
    record: true,
    replies: [{ match: 'Caption: Someone in v0 does thing 0\\.$', text: 'Hm\u001b[2J' }],
  });
  expect((await lab.vidqa(run('--name', 'base'))).code).toBe(0);
  sent = JSON.stringify(await lab.server.requests());
});

test('show gives the prompts as they were sent, every attempt, and inert text', async () => {
  const { label, variants } = (await lab.vidqa(['show', 'base', 'q0', '--json'])).json;
  const [{ state, link, stages }] = variants;
  expect([label, state]).toEqual([0, 'answered']);
  expect(link).toMatch(/\/workflows\/base.*%2Fvideoevent%2Fq0$/);
  expect(stages.map(({ stage, calls }: any) => [stage, calls.length])).toEqual([
    ['relevance', 10],
    ['background', 1],
    ['answer', 1],
  ]);
  const { attempts, value } = stages[0].calls[0];
  expect(attempts.map(({ reply }: any) => reply.text)).toEqual([
    'Hm\u001b[2J',
    expect.stringContaining('option relevance'),
  ]);
  expect(value['option relevance']).toHaveLength(4);
  for (const { prompt } of stages.flatMap(({ calls }: any) => calls.flatMap((call: any) => call.attempts)))
    expect(sent).toContain(JSON.stringify(prompt));

  const { stdout } = await lab.vidqa(['show', 'base', 'q0', '--stage', 'relevance']);
  expect(stdout).toContain('| Hm\\u001b[2J');
  expect(stdout).toContain('call 10 of 10');
  expect(stdout).not.toContain('-- answer');
});

test.each([
  [['q9'], /has no question "q9"/],
  [['q0', '--stage', 'answr'], /Did you mean "answer"/],
  [['q0', '--variant', 'x'], /has no variant "x"/],
])('show refuses %j', async (args, message) => {
  expect(await lab.vidqa(['show', 'base', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('a copy gives the same table and replays with the server off, from only the replies that the run used', async () => {
  const { usage } = (await lab.vidqa(['status', 'base', '--json'])).json;
  await lab.vidqa(run('--name', 'flat', '--set', 'prompt=flat'));
  await lab.vidqa(['report', 'base', '-o', 'here/report.html']);
  await lab.script({ mode: 'down' });
  const there = { VIDQA_HOME: join(lab.folder, 'elsewhere') };
  const copy = ['copy', 'base', '--to', join(there.VIDQA_HOME, 'store'), '--json'];
  const { replies, footage } = (await lab.vidqa(copy)).json;
  expect(replies).toBe(usage.calls);
  const shown = readdirSync(join(lab.folder, 'here/report-files')).filter((name) => /\.(jpg|mp4)$/.test(name));
  expect(footage).toBe(shown.length);
  expect((await lab.vidqa(copy)).json.replies).toBe(0);

  for (const args of [
    ['status', 'base'],
    ['report', 'base', '--format', 'markdown'],
    ['show', 'base', 'q1', '--json'],
  ]) {
    const [original, copied] = await Promise.all([lab.vidqa(args), lab.vidqa(args, there)]);
    expect([copied.code, copied.stdout]).toEqual([0, original.stdout]);
  }

  const { requests } = await lab.server.stats();
  const offline = ['--offline', '--api-key-env', 'NO_SUCH_KEY'];
  expect((await lab.vidqa(run(...offline, '--name', 'other'), there)).code).toBe(0);
  expect(await lab.predictions('other', there)).toEqual(await lab.predictions('base'));
  const missing = await lab.vidqa(run(...offline, '--name', 'flat', '--set', 'prompt=flat', '--limit', '1'), there);
  expect(missing.code).toBe(4);
  expect(missing.stdout).toMatch(/no reply of m for question 1, stage "answer": "Here are captions/);
  expect((await lab.server.stats()).requests).toBe(requests);

  const clash = await lab.vidqa(['copy', 'flat', '--to', join(there.VIDQA_HOME, 'store')]);
  expect(clash).toMatchObject({ code: 2, stderr: expect.stringContaining('has another run called "flat"') });
});
