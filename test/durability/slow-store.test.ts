import { setTimeout as sleep } from 'node:timers/promises';
import { useLab } from '../support/lab';
import { SLOW_STORE_MS, useSlowStore } from '../support/slow-store';
import { AMPLE_BUDGET, blind, PRICES, videoevent } from './runs';

const lab = useLab();
const s3 = useSlowStore(lab);
let temporal: string;

beforeAll(async () => {
  temporal = await lab.up();
  lab.writeConfig({ models: { paid: { baseUrl: lab.server.url, prices: PRICES } } });
});
afterEach(() => {
  s3.proxy.delayMs = SLOW_STORE_MS;
});

test('a run with a budget ends on a store that takes 500 ms a request', async () => {
  s3.proxy.delayMs = 500;
  const flags = ['--model', 'paid', ...AMPLE_BUDGET, '--store', s3.location('distant')];
  const run = lab.start([...videoevent(lab, 'distant', 2, 10), ...flags]);
  await lab.untilServed(1);
  expect((await lab.untilEnded(run, 90_000)).code).toBe(0);
  expect(await lab.server.stats()).toMatchObject({ served: 22, repeats: 0 });
});

test('five workers with an ample budget make the calls that the quota allows', async () => {
  const [perSecond, settlingSeconds, seconds] = [40, 10, 15];
  const store = ['--store', s3.location('crowd')];
  await Promise.all([1, 2, 3, 4].map((index) => lab.worker(store, lab.machine(`crowd-${index}`, temporal))));
  await lab.script({ latencyMs: 20 });
  const flags = ['--model', 'paid', '--rpm', String(60 * perSecond), ...AMPLE_BUDGET, ...store];
  lab.start([...videoevent(lab, 'crowd', 40, 100), ...flags]);
  await lab.untilServed(1);
  await sleep(1000 * (settlingSeconds + seconds));

  const measured = (await lab.server.stats()).perSecond.slice(settlingSeconds, settlingSeconds + seconds);
  const share = measured.reduce((sum, { requests }) => sum + requests, 0) / (perSecond * seconds);
  // The benchmark holds ten workers to 95%. This leaves room for a machine that runs other tests.
  expect(share).toBeGreaterThan(0.85);
  expect(share).toBeLessThan(1.1);
  expect(await s3.spenders('crowd')).toBe(5);
});

test('of two commands that start one new name with different models, one is refused', async () => {
  // Long enough that both find the name free before either has written anything.
  s3.proxy.delayMs = 300;
  const models = ['first', 'second'];
  const command = [...blind(lab, 'contested', 4), '--store', s3.location('contested')];
  const ends = await Promise.all(models.map((id) => lab.untilEnded(lab.start([...command, ...lab.model(id)]), 90_000)));
  const codes = ends.map(({ code }) => code);
  expect(codes.toSorted()).toEqual([0, 2]);

  const winner = codes.indexOf(0);
  expect(ends[1 - winner]!.stderr).toMatch(/"contested" exists with other settings/);
  expect(ends[winner]!.json.variants[0].answered).toBe(4);
  expect((await lab.server.stats()).models).toEqual({ [models[winner]!]: 4 });
});
