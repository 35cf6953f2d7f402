import { parseArgs } from 'node:util';
import { SLOW_STORE_MS } from '../test/support/slow-store';
import { runChaos } from './chaos/run-chaos';
import { brokenPromises } from './chaos/verdict';

// VIDQA_DATA=FOLDER npm run chaos -- [--seed N] [--questions N] [--kills N] [--store-ms N] [--skew-seconds N]
async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      questions: { type: 'string', default: '500' },
      kills: { type: 'string', default: '50' },
      'store-ms': { type: 'string', default: String(SLOW_STORE_MS) },
      'skew-seconds': { type: 'string', default: '60' },
    },
  });
  const count = (name: keyof typeof values, least = 1): number => {
    if (!/^\d+$/.test(values[name]) || Number(values[name]) < least)
      throw new Error(`--${name} takes a whole number from ${least} up.`);
    return Number(values[name]);
  };
  const plan = {
    ...{ seed: count('seed'), questions: count('questions'), kills: count('kills') },
    ...{ storeMs: count('store-ms', 0), skewSeconds: count('skew-seconds', 0) },
  };
  const data = process.env.VIDQA_DATA;
  if (!data) console.error('VIDQA_DATA is not set, so the questions are made up.');

  const report = await runChaos({ ...plan, data, log: console.error });
  const broken = brokenPromises(plan, report);
  console.log(JSON.stringify({ ...plan, data: data ? 'EgoSchema' : 'made up', ...report, broken }, null, 2));
  process.exitCode = broken.length > 0 ? 1 : 0;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
