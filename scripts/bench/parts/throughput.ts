import { join } from 'node:path';
import { minimalEnvironment, runProgram } from '../../../infra/run-program';
import { assertAllAnswered, assertServed, type Bench, type Timing, timed } from '../bench';
import { type Captioned, captionCount, egoschemaFiles, videoeventCalls } from '../data';
import { type Figure, rounded } from '../figure';
import { measureContenders } from '../peers/measure-contenders';
import { assertSends, videoeventJob } from '../prompts';
import { finishedSubsetRun, readSubset, subsetArgs } from '../subset';

/** VideoEvent on EgoSchema's subset with an instant server, beside the peers and the baselines. */
export async function* throughput(bench: Bench): AsyncGenerator<Figure> {
  const rows = await readSubset(bench);
  const jobs = rows.map(videoeventJob);
  const ways = { command: await finishedSubsetRun(bench), library: await throughLibrary(bench, rows) };
  await assertSends(bench, subsetArgs(bench, 'recorded', 1), jobs[0]?.relevance ?? []);
  const { fastestPeer, bareCallRate } = yield* measureContenders(bench, {
    jobs,
    first: bench.size({ peers: 20, sequential: 40 }, { peers: 1, sequential: 1 }),
    counted: 'captions scored',
    countOf: ({ relevance }) => relevance.length,
  });

  for (const [way, { seconds, stats }] of Object.entries(ways)) {
    const [rate, callRate] = [captionCount(rows) / seconds, stats.served / seconds];
    const note = `${rounded(callRate)} calls/s, N = ${rows.length}, ${rounded(seconds)} s`;
    yield { name: `vidqa ${way}: captions scored`, value: rate, unit: '/s', note };
    const overPeer = { value: rate / fastestPeer.rate, atLeast: 3, note: fastestPeer.note };
    yield { name: `vidqa ${way}: captions over the fastest peer's`, unit: 'x', ...overPeer };
    yield {
      name: `vidqa ${way}: calls over the bare loop's`,
      value: callRate / bareCallRate,
      unit: 'x',
      atLeast: 0.25,
    };
  }
}

async function throughLibrary(bench: Bench, rows: Captioned[]): Promise<Timing> {
  const options = {
    ...{ methods: 'videoevent', set: { background: 'none' }, ...egoschemaFiles(), labelled: true, limit: rows.length },
    ...{ model: 'instant', baseUrl: bench.server.url, home: await bench.useHome('library') },
    config: bench.writeConfig({}, 'empty.yaml'),
  };
  const settings = Object.entries(process.env).filter(([name]) => /^(VIDQA|XDG)_/.test(name));
  const env = { ...minimalEnvironment(), ...Object.fromEntries(settings) };
  const args = [join(__dirname, '../library-run.mjs'), JSON.stringify(options)];
  await bench.server.reset();
  const { seconds, result } = await timed(() => runProgram(process.execPath, args, { env }));
  const stats = await bench.server.stats();
  assertAllAnswered(JSON.parse(result.slice(0, result.indexOf('\n'))));
  assertServed(stats, videoeventCalls(rows));
  return { seconds, stats };
}
