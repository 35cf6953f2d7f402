import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunStatus } from '../../../api';
import { runProgram } from '../../../infra/run-program';
import { readQuestions } from '../../../lib/datasets/read-questions';
import type { Started } from '../../../test/support/lab';
import { assertAllAnswered, type Bench, timed } from '../bench';
import { type Captioned, egoschemaFiles, readLabelled, videoeventCalls, writeData } from '../data';
import { type Figure, rounded } from '../figure';
import { VIDEOEVENT } from '../subset';

const KILLED_AT = 0.9;

/** All of EgoSchema and a tenth of it, each killed near its end and resumed. Linux only: it reads /proc. */
export async function* scale(bench: Bench): AsyncGenerator<Figure> {
  const subset = await readLabelled(egoschemaFiles());
  const { questions } = await readQuestions(egoschemaFiles());
  const rows = questions
    .slice(0, bench.size(Infinity, 30))
    .map((question, index) => ({ ...question, captions: subset[index % subset.length]?.captions ?? [] }));
  // A quick run has so few calls that, with no latency, it would end before the kill.
  if (bench.quick) await bench.script({ latencyMs: 100 });
  const tenth = yield* interruptedRun(bench, rows.slice(0, Math.round(rows.length / 10)));
  const whole = yield* interruptedRun(bench, rows);
  yield { name: "peak memory, over the tenth's", value: whole / tenth, unit: 'x', atMost: 1.25 };
}

/** Returns the peak memory. */
async function* interruptedRun(bench: Bench, rows: Captioned[]): AsyncGenerator<Figure, number> {
  const name = `scale-${rows.length}`;
  const of = (what: string): string => `${rows.length} questions: ${what}`;
  const home = await bench.useHome(name);
  const calls = videoeventCalls(rows);
  await bench.server.reset();

  const first = bench.start([
    'run',
    ...VIDEOEVENT,
    ...writeData(bench, name, rows),
    ...bench.model(name),
    '--name',
    name,
  ]);
  const before = await timed(() => peakMegabytes(first, async () => (await bench.served()) >= KILLED_AT * calls));
  assert(first.child.kill('SIGKILL'), `The run ended before the kill:\n${first.output().slice(-2000)}`);
  await first.ended;
  const { seconds, result } = await bench.command(['status', name, '--json']);
  const note = `${(result.json as RunStatus).variants[0]?.answered} answered`;
  yield { name: of('status after a kill at 90% of the calls'), value: seconds, unit: 's', atMost: 2, note };

  const servedBefore = await bench.served();
  await bench.server.reset();
  const began = Date.now();
  const second = bench.start(['resume', name, '--json']);
  const after = await timed(() => peakMegabytes(second, async () => false));
  assertAllAnswered((await second.ended).json);
  const { firstCallAt, served } = await bench.server.stats();
  const twice = servedBefore + served - calls;
  assert(firstCallAt && twice >= 0, `The server answered ${servedBefore} and then ${served} of ${calls} calls.`);
  yield { name: of('from resume to its first call'), value: (firstCallAt - began) / 1000, unit: 's', atMost: 15 };
  yield { name: of('calls bought twice'), value: twice, unit: '', note: `of ${calls}` };
  yield { name: of('run and resume'), value: before.seconds + after.seconds, unit: 's' };

  const peak = Math.max(before.result, after.result);
  const peaks = `run ${rounded(before.result)}, resume ${rounded(after.result)}`;
  yield { name: of("the worker's peak memory"), value: peak, unit: 'MB', atMost: 600, note: peaks };
  for (const [what, folder] of Object.entries({ "Temporal's database": 'temporal', 'the store': 'store' })) {
    const kibibytes = Number.parseInt(await runProgram('du', ['-sk', join(home, folder)]), 10);
    yield { name: of(`${what} on disk`), value: megabytesOf(kibibytes), unit: 'MB' };
  }
  return peak;
}

const megabytesOf = (kibibytes: number): number => (kibibytes * 1024) / 1e6;

/** Watches a command until it ends or `isEnough`. */
async function peakMegabytes({ child }: Started, isEnough: () => Promise<boolean>): Promise<number> {
  let peak = 0;
  do {
    await sleep(100);
    const status = await readFile(`/proc/${child.pid}/status`, 'utf8').catch(() => '');
    peak = Math.max(peak, Number(/^VmHWM:\s*(\d+) kB/m.exec(status)?.[1] ?? 0));
  } while (child.exitCode === null && child.signalCode === null && !(await isEnough()));
  assert(peak > 0, 'Peak memory could not be read from /proc.');
  return megabytesOf(peak);
}
