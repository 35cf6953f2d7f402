import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { waitUntil } from '../../infra/wait-until';
import { egoSchemaFlags } from '../../test/support/egoschema';
import { Lab } from '../../test/support/lab';
import { FAULTS } from '../../test/support/scripted-server/script';
import { Cluster } from './cluster';
import { type Blow, schedule } from './schedule';
import type { ChaosReport } from './verdict';

export interface ChaosPlan {
  seed: number;
  questions: number;
  kills: number;
  /** The folder of the public benchmark files. Without it, the questions are made up. */
  data?: string;
  log(line: string): void;
}

const SHARE_OF_EACH_FAULT = 0.002;
/** The blows are spread over this share of the calls, which leaves the last one something to disturb. */
const STORMY_SHARE = 0.8;
/** A blow comes after this long even if the run is still getting over the one before. */
const LONGEST_LULL_MS = 5000;
const SPELL_MS = 1500;
const STANDSTILL_MS = 180_000;

/** Runs the same questions twice, calmly and under kills and faults, and compares the two. */
export async function runChaos(plan: ChaosPlan): Promise<ChaosReport> {
  const lab = await new Lab().open();
  const exits: Record<string, number> = {};
  const cluster = new Cluster(lab, (who, { code, stderr }) => {
    const exit = `${who}, exit ${code}: ${/^(?:Error:|The run is).{0,120}/m.exec(stderr)?.[0] ?? stderr.slice(-300)}`;
    plan.log(exit);
    count(exits, exit);
  });
  try {
    lab.writeConfig({ models: { scripted: { baseUrl: lab.server.url, concurrency: 32, timeoutSeconds: 2 } } });
    const data = plan.data ? egoSchemaFlags(plan.data) : lab.data(plan.questions, 180);
    const run = (name: string): string[] => [
      ...['run', 'videoevent', ...data, '--limit', String(plan.questions), '--set', 'background=none'],
      ...['--model', 'scripted', '--name', name, '--json'],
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
    await lab.script({ faults, seed: plan.seed, latencyMs: 20, dailyCapResetMs: 2 * SPELL_MS });
    await cluster.start(run('chaos'));
    const dealt = await deal(schedule(plan.seed, plan.kills), { lab, cluster, calmCalls, log: plan.log });
    while (!cluster.finished) {
      const before = await lab.served();
      await lab.until('a call', async () => Boolean(cluster.finished) || (await lab.served()) > before, STANDSTILL_MS);
    }

    const seconds = { calm: Math.round((chaosAt - calmAt) / 1000), chaos: Math.round((Date.now() - chaosAt) / 1000) };
    const [expected, rows, stats] = await Promise.all([rowsOf('calm'), rowsOf('chaos'), lab.server.stats()]);
    return {
      ...{ seconds, ...dealt, boughtTwice: stats.served - calmCalls, calmCalls, randomFaults: stats.faults, exits },
      answered: cluster.finished.json.variants[0].answered,
      rows: rows.length,
      differing: expected.filter((row, index) => !isDeepStrictEqual(row, rows[index])).map(({ id }) => id),
    };
  } finally {
    await cluster.stop();
    await lab.close();
  }
}

async function deal(
  blows: Blow[],
  { lab, cluster, calmCalls, log }: { lab: Lab; cluster: Cluster; calmCalls: number; log(line: string): void },
): Promise<Pick<ChaosReport, 'killed' | 'spells' | 'allowedTwice'>> {
  const dealt = { killed: {}, spells: {}, allowedTwice: 0 };
  const readings: { at: number; served: number }[] = [];
  const reader = setInterval(async () => readings.push({ at: Date.now(), served: await lab.served() }), 50).unref();
  await lab.untilServed(1);
  for (const [index, blow] of blows.entries()) {
    const due = (STORMY_SHARE * calmCalls * (index + 1)) / blows.length;
    await waitUntil(async () => (await lab.served()) >= due, LONGEST_LULL_MS);
    if ('spell' in blow) {
      await lab.script({ mode: blow.spell });
      const { requests } = await lab.server.stats();
      await waitUntil(async () => (await lab.server.stats()).requests > requests, 4 * LONGEST_LULL_MS);
      await sleep(SPELL_MS * (1 + blow.draw));
      await lab.script({ mode: 'normal' });
      // A spell that no request met does not count.
      if ((await lab.server.stats()).requests > requests) count(dealt.spells, blow.spell);
    } else {
      await cluster.kill(blow.kill, blow.draw, async () => {
        const { inFlight, served } = await lab.server.stats();
        dealt.allowedTwice += inFlight + served - (readings.findLast(({ at }) => at <= Date.now() - 1000)?.served ?? 0);
        count(dealt.killed, blow.kill);
      });
    }
    const what = 'spell' in blow ? blow.spell : `killed ${blow.kill}`;
    log(`${index + 1} of ${blows.length}: ${what}; ${await lab.served()} calls so far`);
  }
  clearInterval(reader);
  return dealt;
}

function count(counts: Record<string, number>, key: string): void {
  counts[key] = (counts[key] ?? 0) + 1;
}
