import { runChaos } from '../../scripts/chaos/run-chaos';
import { brokenPromises } from '../../scripts/chaos/verdict';
import { SLOW_STORE_MS } from '../support/slow-store';

test('a short run under every kind of kill and fault, with a slow store and a wrong clock, ends as a calm one does', async () => {
  const plan = { seed: 1, questions: 40, kills: 5, storeMs: SLOW_STORE_MS, skewSeconds: 60 };
  const report = await runChaos({ ...plan, data: process.env.VIDQA_DATA, log: () => {} });
  expect(brokenPromises(plan, report)).toEqual([]);
  expect(report.killed).toEqual({ worker: 2, cli: 1, temporal: 1, s3: 1 });
  expect(report.randomFaults).toBeGreaterThan(0);
}, 900_000);
