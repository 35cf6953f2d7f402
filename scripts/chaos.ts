import { parseArgs } from 'node:util';
import { runChaos } from './chaos/run-chaos';
import { brokenPromises } from './chaos/verdict';

// VIDQA_DATA=FOLDER npm run chaos -- [--seed N] [--questions N] [--kills N]
async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      questions: { type: 'string', default: '500' },
      kills: { type: 'string', default: '50' },
    },
  });
  const count = (name: keyof typeof values): number => {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0.`);
    return Number(values[name]);
  };
  const plan = { seed: count('seed'), questions: count('questions'), kills: count('kills') };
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
