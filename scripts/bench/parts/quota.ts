import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunStatus } from '../../../api';
import type { Stats } from '../../../test/support/scripted-server/stats';
import type { Bench } from '../bench';
import { egoschemaFiles, flagsOf, readLabelled, writeData } from '../data';
import type { Figure } from '../figure';
import { VIDEOEVENT } from '../subset';

/** Each of these two quotas allows about 200 calls a second. */
const FEW_REQUESTS = { rpm: 12_000, tpm: 20_000_000 };
const FEW_TOKENS = { rpm: 40_000, tpm: 5_000_000 };

const CASES = [
  { name: 'given, rpm binds', limits: FEW_REQUESTS, given: true, headers: false },
  { name: 'given, tpm binds', limits: FEW_TOKENS, given: true, headers: false },
  { name: 'learned from headers', limits: FEW_TOKENS, given: false, headers: true },
  { name: 'learned from 429s', limits: FEW_REQUESTS, given: false, headers: false },
];

/** Three workers and two runs inside one provider's limits. */
export async function* quota(bench: Bench): AsyncGenerator<Figure> {
  const rows = await readLabelled(egoschemaFiles());
  const halves = [0, 1].map((half) =>
    writeData(
      bench,
      `half-${half}`,
      rows.filter((_, index) => index % 2 === half),
    ),
  );
  const seconds = bench.size(40, 5);
  for (const [index, { name, limits, given, headers }] of CASES.entries()) {
    await bench.useHome(`quota-${index}`);
    await bench.reset();
    await bench.script({ ...limits, rateLimitHeaders: headers, latencyMs: 100 });
    const runs = halves.map((data) => [...VIDEOEVENT, ...data, ...(given ? flagsOf(limits) : [])]);
    const { perSecond, requests, refused } = await contend(bench, runs, seconds);

    // The first second is left out, because the server's burst would count as use beyond the limit.
    const [kind, limit] =
      limits === FEW_TOKENS ? (['tokens', limits.tpm] as const) : (['requests', limits.rpm] as const);
    const used = perSecond.slice(1, seconds + 1).reduce((sum, second) => sum + second[kind], 0);
    const share = { value: (100 * used) / ((limit / 60) * seconds), note: `${kind}, ${seconds} s` };
    yield { name: `${name}: of the limit used`, unit: '%', atLeast: given ? 95 : 90, ...share };
    const refusals = { value: (100 * refused) / requests, note: `${refused} of ${requests}` };
    yield { name: `${name}: requests refused`, unit: '%', atMost: given ? 0.5 : undefined, ...refusals };
  }
}

/** Each run's command is a worker, and `vidqa worker` is the third. */
async function contend(bench: Bench, runs: string[][], seconds: number): Promise<Stats> {
  const model = bench.model('limited');
  const worker = bench.start(['worker', ...model]);
  await bench.until('the worker', () => worker.output().includes('Serving'));
  const names = runs.map((_, index) => `run-${index}`);
  const started = runs.map((args, index) =>
    bench.start(['run', ...args, ...model, '--name', `run-${index}`, '--json']),
  );
  const callsOfRuns = (): Promise<number[]> =>
    Promise.all(names.map(async (name) => (await bench.vidqa(['status', name, '--json'])).json.usage.calls));
  await bench.untilServed(1);
  await sleep(1000 * (seconds + 1));
  // On a busy machine, a quick case can be over before the second command has started.
  if (bench.quick) await bench.until('both runs', async () => Math.min(...(await callsOfRuns())) > 0);
  assert(
    [worker, ...started].every(({ child }) => child.exitCode === null),
    `A worker left early:\n${[worker, ...started].map(({ output }) => output()).join('\n')}`,
  );
  await Promise.all(names.map((name) => bench.command(['pause', name])));
  for (const { ended } of started) {
    const { name, state, variants }: RunStatus = (await ended).json;
    assert(state === 'paused' && variants[0]?.failed === 0, `${name} is ${state}, and ${variants[0]?.failed} failed.`);
  }
  worker.child.kill('SIGINT');
  await worker.ended;

  const stats = await bench.server.stats();
  const calls = await callsOfRuns();
  const counted = calls.reduce((sum, count) => sum + count);
  assert(
    Math.min(...calls) > 0 && counted <= stats.served && stats.repeats === 0,
    `The runs count ${calls.join(' and ')} calls. The server answered ${stats.served}, ${stats.repeats} of them again.`,
  );
  return stats;
}
