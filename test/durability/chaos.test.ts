import { runChaos } from '../../scripts/chaos/run-chaos';
import { brokenPromises } from '../../scripts/chaos/verdict';

test('a short run under every kind of kill and fault ends as a calm one does', async () => {
  const plan = { seed: 1, questions: 40, kills: 5 };
  const report = await runChaos({ ...plan, data: process.env.VIDQA_DATA, log: () => {} });
  expect(brokenPromises(plan, report)).toEqual([]);
  expect(report.killed).toEqual({ worker: 2, cli: 1, temporal: 1, s3: 1 });
  expect(report.randomFaults).toBeGreaterThan(0);
}, 900_000);
