import { setTimeout as sleep } from 'node:timers/promises';
import { useLab } from '../support/lab';
import { skewedClock } from '../support/skewed-clock';
import { AMPLE_BUDGET, PRICES, videoevent } from './runs';

const lab = useLab();

test.each([
  ['20 s ahead', 20_000],
  ['180 s behind', -180_000],
])('a worker whose clock is %s shares the work, the quota and the budget like any other', async (_, aheadMs) => {
  const name = `skewed${aheadMs}`;
  const [questions, captions, concurrency] = [16, 20, 4];
  lab.writeConfig({ models: { [name]: { baseUrl: lab.server.url, apiKeyEnv: 'KEY', prices: PRICES } } });
  const store = ['--store', `store-${name}`];
  await lab.worker(store, { ...lab.machine(name, await lab.up()), ...skewedClock(lab, aheadMs), KEY: 'skewed' });
  await lab.script({ latencyMs: 100, record: true });

  const flags = ['--model', name, '--concurrency', String(concurrency), ...AMPLE_BUDGET, ...store];
  const run = lab.start([...videoevent(lab, name, questions, captions), ...flags], { KEY: 'punctual' });
  const { code, json } = await lab.untilEnded(run);
  expect([code, json.reason, json.variants[0].answered]).toEqual([0, null, questions]);
  const { served, repeats, peakInFlight } = await lab.server.stats();
  expect([served, repeats]).toEqual([questions * (captions + 1), 0]);
  expect(peakInFlight).toBeLessThanOrEqual(concurrency);
  expect((await lab.server.requests()).map(({ authorization }) => authorization)).toContain('Bearer skewed');
});

test('two entries for one hosted model that differ in maxTokens keep to one rpm', async () => {
  const [rpm, seconds] = [300, 15];
  const hosted = { id: 'hosted', baseUrl: lab.server.url, rpm };
  lab.writeConfig({ models: { brief: { ...hosted, maxTokens: 101 }, wordy: { ...hosted, maxTokens: 202 } } });
  await lab.script({ record: true });
  for (const name of ['brief', 'wordy']) lab.start([...videoevent(lab, name, 4, 180), '--model', name]);
  const capsSeen = async () => new Set((await lab.server.requests()).map(({ body }) => body.max_tokens)).size;
  await lab.until('calls of both entries', async () => (await capsSeen()) === 2);

  const [before, began] = [await lab.served(), performance.now()];
  await sleep(1000 * seconds);
  const measuredRpm = (60_000 * ((await lab.served()) - before)) / (performance.now() - began);
  // A limiter may save up a second's calls.
  expect(measuredRpm).toBeLessThanOrEqual(rpm * (1 + 2 / seconds));
  expect(measuredRpm).toBeGreaterThan(rpm / 2);
});
