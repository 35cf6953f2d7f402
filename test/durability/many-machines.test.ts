import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../infra/programs';
import { openStore } from '../../lib/store/open-store';
import type { Store } from '../../lib/store/store';
import { useLab } from '../support/lab';
import { type SeaweedFs, startSeaweedFs } from '../support/seaweedfs';
import { makeNumberedVideo } from '../support/videos';
import { withTemporal, workflowIdOf } from './trial';

const VIDEOS = [
  { name: 'short', seconds: 4, rate: 10 },
  { name: 'long', seconds: 6, rate: 25 },
];
const CLIPS = 10;

jest.setTimeout(400_000);

const lab = useLab();
let s3: SeaweedFs;
let ffmpeg: string;
let temporal: string;
const inBucket = (path: string) => `s3://${s3.bucket}/${path}`;

beforeAll(async () => {
  ffmpeg = await findProgram('ffmpeg', console.error);
  s3 = await startSeaweedFs(join(lab.folder, 's3'));
  temporal = (await lab.vidqa(['up', '--json'])).json.address;
  lab.env = s3.env;
  Object.assign(process.env, s3.env);
  const videos = await openStore(inBucket('videos'));
  for (const { name, ...video } of VIDEOS)
    await videos.put(`${name}.mp4`, readFileSync(await makeNumberedVideo(ffmpeg, lab.write(`${name}.mp4`, ''), video)));
  videos.close();
});
afterAll(() => s3.stop());

describe.each(['a folder', 'S3'])('the store on %s', (kind) => {
  let store: Store;
  beforeAll(async () => {
    store = await openStore(kind === 'S3' ? inBucket('contract') : join(lab.folder, 'contract'), { create: true });
  });
  afterAll(() => store.close());

  test('gives back the last bytes put, and nothing for a key that is absent or deleted', async () => {
    const key = 'bytes/a b+c=é%2F.bin';
    expect(await store.get(key)).toBeUndefined();
    for (const bytes of [Buffer.alloc(3_000_000, 'large'), Buffer.from([0, 255, 10]), Buffer.alloc(0)]) {
      await store.put(key, bytes);
      expect((await store.get(key))?.equals(bytes)).toBe(true);
    }
    expect(await store.list('bytes')).toEqual(['a b+c=é%2F.bin']);
    await store.delete(key);
    await store.delete(key);
    expect([await store.get(key), await store.list('bytes')]).toEqual([undefined, []]);
  });

  test('lists the names directly under a prefix, however many', async () => {
    const names = Array.from({ length: 1001 }, (_, index) => String(index));
    const keys = [...names.map((name) => `list/${name}`), 'list/deep/a', 'list/deep/b', 'listed/c'];
    await Promise.all(keys.map((key) => store.put(key, Buffer.alloc(0), { sync: false })));
    expect((await store.list('list')).sort()).toEqual([...names, 'deep'].sort());
    expect(await store.list('nothing')).toEqual([]);
  });

  test('shows a reader one whole value of those that are being written', async () => {
    const values = [1, 2, 3, 4].map((byte) => Buffer.alloc(100_000 * byte, byte));
    await store.put('contested', values[0]!);
    const reads = await Promise.all(
      values.map(async (value) => (await Promise.all([store.get('contested'), store.put('contested', value)]))[0]),
    );
    for (const read of reads) expect(values.some((value) => read?.equals(value))).toBe(true);
  });

  test('lets one of several create-only writes win, and times its objects', async () => {
    const won = await Promise.all([0, 1, 2, 3].map((byte) => store.create('created/once', Buffer.from([byte]))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect([...(await store.get('created/once'))!]).toEqual([won.indexOf(true)]);
    expect(Math.abs((await store.modifiedAt('created/once')) - Date.now())).toBeLessThan(60_000);
  });

  test('is refused when it has another format', async () => {
    await store.put('format.json', Buffer.from('{"format": 2}'));
    await expect(openStore(store.location)).rejects.toThrow(/has format 2/);
  });
});

function run(name: string, ...more: string[]) {
  const rows = Array.from({ length: 8 }, (_, index) => ({
    ...{ id: `q${index}`, video: VIDEOS[index % 2]!.name },
    ...{ question: `What happens, part ${index}?`, choices: ['cooking', 'cleaning', 'reading'] },
  }));
  const questions = lab.write('questions.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  const data = ['--questions', questions, '--videos', inBucket('videos'), '--set', 'background=none'];
  return ['run', 'videoevent', ...data, '--name', name, '--store', inBucket(name), '--json', ...more];
}

/** It shares only Temporal and S3 with the run's command. */
async function startWorker(machine: string, flags: string[], env: NodeJS.ProcessEnv) {
  const home = join(lab.folder, machine);
  mkdirSync(home, { recursive: true });
  const worker = lab.start(['worker', ...flags], { VIDQA_HOME: home, TEMPORAL_ADDRESS: temporal, ...env });
  await lab.until('a worker', () => worker.output().includes('Serving'));
  return worker;
}

test("a dedicated captioner's worker does all the captioning, of frames and of clips in the bucket", async () => {
  const baseUrl = lab.server.url;
  const models = { eyes: { baseUrl, apiKeyEnv: 'GPU_KEY', dedicated: true }, brain: { baseUrl } };
  const config = ['--config', lab.writeConfig({ models }, 'dedicated.yaml')];
  await lab.script({ record: true });
  const cast = ['--model', 'brain', '--model', 'captioner=eyes'];
  const { ended } = lab.start(run('dedicated', ...config, ...cast, '--set', 'captionInput=frame,clip'));

  let waiting: string[] = [];
  await lab.until('the status to name the queue', async () => {
    const status = await lab.vidqa(['status', 'dedicated', '--json']);
    waiting = status.code === 0 ? status.json.waiting : [];
    return waiting.length === 1;
  });
  expect(await lab.served()).toBe(0);
  const id = workflowIdOf((await lab.vidqa(['status', 'dedicated', '--json'])).json);
  const memo = () => withTemporal(lab, async (client) => (await client.workflow.getHandle(id).describe()).memo);
  await lab.until("the run's page to name it too", async () => (await memo())?.waiting === waiting[0]);
  const flags = [...config, '--queue', 'eyes', '--store', inBucket('dedicated')];
  const worker = await startWorker('gpu', flags, { GPU_KEY: 'only-here' });
  expect(waiting).toEqual([`no worker on queue ${/Serving (eyes-\w+)\n/.exec(worker.output())?.[1]}`]);

  expect((await ended).code).toBe(0);
  const byWorker = (await lab.server.requests()).filter(({ authorization }) => authorization === 'Bearer only-here');
  const showing = (kind: string) => byWorker.filter(({ body }) => JSON.stringify(body).includes(`data:${kind}/`));
  expect([showing('image').length, showing('video').length]).toEqual([CLIPS, CLIPS]);
  expect((await lab.server.stats()).models.eyes).toBe(2 * CLIPS);
});

test('four workers extract and caption each frame once, and export what one does', async () => {
  const runOn = async (workers: number) => {
    const name = `on-${workers}`;
    const log = lab.write(`${name}.log`, '');
    const env = { VIDQA_FFMPEG: lab.write('ffmpeg', `#!/bin/sh\necho >> "${log}"\nexec "${ffmpeg}" "$@"\n`) };
    chmodSync(env.VIDQA_FFMPEG, 0o700);
    const flags = [...lab.model('scripted'), '--store', inBucket(name)];
    await Promise.all(Array.from({ length: workers - 1 }, (_, index) => startWorker(`machine-${index}`, flags, env)));
    await lab.script({ latencyMs: 100 });
    expect((await lab.vidqa(run(name, ...lab.model('scripted')), env)).code).toBe(0);

    const { images, repeats } = await lab.server.stats();
    const store = await openStore(inBucket(name));
    const spenders = (await store.list(`runs/${name}/meters`).finally(() => store.close())).length;
    await lab.reset();
    const rows = (await lab.vidqa(['export', name, '--json'])).json;
    return { spenders, work: { images, repeats, decodings: readFileSync(log).length, rows } };
  };
  const [one, four] = [await runOn(1), await runOn(4)];
  expect(one.work).toMatchObject({ images: CLIPS, repeats: 0 });
  expect(one.work.decodings).toBeGreaterThan(0);
  expect(four.spenders).toBeGreaterThan(1);
  expect(four.work).toEqual(one.work);
});
