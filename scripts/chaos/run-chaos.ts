import { isDeepStrictEqual } from 'node:util';
import { egoSchemaFlags } from '../../test/support/egoschema';
import { Lab } from '../../test/support/lab';
import { FAULTS } from '../../test/support/scripted-server/script';
import { Cluster, type Conditions } from './cluster';
import { schedule } from './schedule';
import { CONCURRENCY, count, SPELL_MS, Storm } from './storm';
import type { ChaosReport } from './verdict';

export interface ChaosPlan extends Conditions {
  seed: number;
  questions: number;
  kills: number;
  /** The folder of the public benchmark files. Without it, the questions are made up. */
  data?: string;
  log(line: string): void;
}

const SHARE_OF_EACH_FAULT = 0.002;
const PRICES = { input: 0.1, output: 0.4 };
/** Never reached. It is there so that workers must agree on who may spend what. */
const BUDGET = 10_000;

/** Runs the same questions twice, calmly and under kills and faults, and compares the two. */
export async function runChaos(plan: ChaosPlan): Promise<ChaosReport> {
  const lab = await new Lab().open();
  const exits: Record<string, number> = {};
  const cluster = new Cluster(lab, plan, (who, { code, stderr }) => {
    const when = who === 'cli' && !stderr.includes('/workflows/') ? ' while starting' : '';
    const exit = `${who}${when}, exit ${code}: ${/^(?:Error:|The run is).{0,120}/m.exec(stderr)?.[0] ?? stderr.slice(-300)}`;
    plan.log(exit);
    count(exits, exit);
  });
  try {
    const scripted = { baseUrl: lab.server.url, concurrency: CONCURRENCY, timeoutSeconds: 2, prices: PRICES };
    lab.writeConfig({ models: { scripted } });
    const data = plan.data ? egoSchemaFlags(plan.data) : lab.data(plan.questions, 180);
    const run = (name: string): string[] => [
      ...['run', 'videoevent', ...data, '--limit', String(plan.questions), '--set', 'background=none'],
      ...['--model', 'scripted', '--budget', String(BUDGET), '--name', name, '--json'],
    ];
    const rowsOf = async (name: string): Promise<{ id: string }[]> =>
      (await lab.vidqa(['export', name, '--json'])).json;

    const calmAt = Date.now();
    const calm = await lab.vidqa(run('calm'));
    if (calm.code !== 0) throw new Error(`The calm run ended with code ${calm.code}:\n${calm.stderr}`);
    const calmCalls = (await lab.server.stats()).distinct;
    const chaosAt = Date.now();
    plan.log(`The calm run made ${calmCalls} calls.`);

    await lab.server.reset();
    const faults = Object.fromEntries(FAULTS.map((fault) => [fault, SHARE_OF_EACH_FAULT]));
    await lab.script({ faults, seed: plan.seed, dailyCapResetMs: 2 * SPELL_MS });
    await cluster.start(run('chaos'));
    const dealt = await new Storm(lab, cluster, plan.log).deal(schedule(plan.seed, plan.kills), calmCalls);

    const seconds = { calm: Math.round((chaosAt - calmAt) / 1000), chaos: Math.round((Date.now() - chaosAt) / 1000) };
    const [expected, rows, stats] = await Promise.all([rowsOf('calm'), rowsOf('chaos'), lab.server.stats()]);
    return {
      ...{ seconds, ...dealt, boughtTwice: stats.served - calmCalls, calmCalls, randomFaults: stats.faults, exits },
      answered: cluster.finished?.json.variants[0].answered,
      rows: rows.length,
      differing: expected.filter((row, index) => !isDeepStrictEqual(row, rows[index])).map(({ id }) => id),
    };
  } finally {
    await cluster.stop();
    await lab.close();
  }
}
