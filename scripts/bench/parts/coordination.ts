import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { SlowStore } from '../../../test/support/slow-store';
import { type Counts, totalOf } from '../../../test/support/store-proxy';
import { actionsDuring } from '../../../test/support/temporal-actions';
import { assertServed, type Bench } from '../bench';
import { type Figure, rounded } from '../figure';
import { assertAllAlive, CAPTIONS, sharedRun } from '../shared-run';

/** All of EgoSchema. */
const FULL_RUN = 5031;
const DAY_SECONDS = 86_400;
const MOST_ACTIONS_A_DAY = 30_000;
/** Requests for a run's questions and replies. The others grow with time and workers, not with the work. */
const WORK = /replies|runs\/(questions|outcomes|details)/;

/** What a run costs in Temporal actions and S3 requests, as Temporal Cloud and AWS bill them. */
export async function* coordination(bench: Bench): AsyncGenerator<Figure> {
  const s3 = await new SlowStore(bench, 0).open();
  try {
    yield* wholeRun(bench, s3);
    yield* waitingOnQuota(bench, s3);
    yield* waitingOnBatch(bench, s3);
    for (const workers of [1, 2, 4]) yield* busyWorkers(bench, s3, workers);
  } finally {
    await bench.reset();
    await s3.close();
  }
}

async function* wholeRun(bench: Bench, s3: SlowStore): AsyncGenerator<Figure> {
  const questions = bench.size(256, 3);
  const { home, args } = await sharedRun(bench, s3, 'whole', questions);
  s3.proxy.counts = {};
  const { actions } = await actionsDuring(home, async () =>
    assertServed((await bench.run(args)).stats, questions * (CAPTIONS + 1)),
  );
  for (const [what, counts] of Object.entries({ 'Temporal actions': actions, 'S3 requests': s3.proxy.counts })) {
    const each = totalOf(counts) / questions;
    yield { name: `${what} a question`, value: each, unit: '', note: `${questions} of ${CAPTIONS} captions` };
    for (const [kind, count] of largestFirst(counts)) {
      const note = `${rounded((FULL_RUN * count) / questions)} in a full run`;
      yield { name: `  ${kind}`, value: count / questions, unit: '', note };
    }
    yield { name: `${what}, scaled to ${rounded(FULL_RUN)} questions`, value: FULL_RUN * each, unit: '' };
  }
}

async function* waitingOnQuota(bench: Bench, s3: SlowStore): AsyncGenerator<Figure> {
  const { home, args } = await sharedRun(bench, s3, 'on-quota', bench.size(500, 20));
  const run = bench.start(['run', ...args, '--rpm', '12']);
  await bench.untilServed(1);
  await sleep(1000 * bench.size(20, 1));
  const traffic = await trafficOver(bench.size(140, 3), home, s3);
  assertAllAlive([run]);
  yield* dayOfWaiting('a quota', traffic);
}

async function* waitingOnBatch(bench: Bench, s3: SlowStore): AsyncGenerator<Figure> {
  const { home, args } = await sharedRun(bench, s3, 'on-batch', bench.size(200, 3));
  await bench.script({ batch: { delayMs: 1000 * DAY_SECONDS } });
  const run = bench.start(['run', ...args, '--batch', 'scorer']);
  await bench.until('a batch', async () => (await bench.server.stats()).batchesCreated > 0, 300_000);
  // Until the last batch is out, and its polls have slowed to one a minute.
  for (let known = 0, created = 1; created > known; created = (await bench.server.stats()).batchesCreated) {
    known = created;
    await sleep(1000 * bench.size(70, 1));
  }
  const traffic = await trafficOver(bench.size(180, 3), home, s3);
  assertAllAlive([run]);
  yield* dayOfWaiting('a batch', traffic);
}

/** The calls are few and the same for any number of workers, so what grows is coordination. */
async function* busyWorkers(bench: Bench, s3: SlowStore, workers: number): AsyncGenerator<Figure> {
  const { home, args, addWorkers } = await sharedRun(bench, s3, `busy-${workers}`, bench.size(100, 20));
  const commands = [...(await addWorkers(workers - 1)), bench.start(['run', ...args, '--rpm', '120'])];
  await bench.untilServed(1);
  await sleep(1000 * bench.size(15, 1));
  const before = await bench.served();
  const { actions, requests, seconds } = await trafficOver(bench.size(60, 3), home, s3);
  assertAllAlive(commands);
  assert(bench.quick || (await bench.served()) > before, 'The workers made no call.');

  const others = Object.fromEntries(Object.entries(requests).filter(([kind]) => !WORK.test(kind)));
  yield scaled(`${workers} busy: Temporal actions a minute`, actions, 60 / seconds);
  yield scaled(`${workers} busy: S3 requests a minute, less replies and results`, others, 60 / seconds);
}

interface Traffic {
  actions: Counts;
  requests: Counts;
  seconds: number;
}

async function trafficOver(seconds: number, home: string, { proxy }: SlowStore): Promise<Traffic> {
  const counted = await actionsDuring(home, () => {
    proxy.counts = {};
    return sleep(1000 * seconds);
  });
  return { ...counted, requests: { ...proxy.counts } };
}

function* dayOfWaiting(what: string, { actions, requests, seconds }: Traffic): Generator<Figure> {
  const factor = DAY_SECONDS / seconds;
  yield { ...scaled(`waiting on ${what}: Temporal actions a day`, actions, factor), atMost: MOST_ACTIONS_A_DAY };
  yield scaled(`waiting on ${what}: S3 requests a day`, requests, factor);
}

/** The total, with its kinds in the note. */
function scaled(name: string, counts: Counts, factor: number): Figure {
  const kinds = largestFirst(counts).map(([kind, count]) => `${kind} ${rounded(count * factor)}`);
  return { name, value: totalOf(counts) * factor, unit: '', note: kinds.join('; ') };
}

const largestFirst = (counts: Counts): [string, number][] => Object.entries(counts).sort(([, a], [, b]) => b - a);
