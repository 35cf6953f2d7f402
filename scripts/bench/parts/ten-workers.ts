import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { SLOW_STORE_MS, SlowStore } from '../../../test/support/slow-store';
import type { Bench } from '../bench';
import type { Figure } from '../figure';
import { assertAllAlive, sharedRun } from '../shared-run';

/** Low enough for two cores to carry ten workers, Temporal and S3. */
const CALLS_A_SECOND = 100;

/** Ten workers share one quota and one budget, on a slow store. The run's command is the tenth. */
export async function* tenWorkers(bench: Bench): AsyncGenerator<Figure> {
  const [workers, settlingSeconds, seconds] = bench.size<[number, number, number]>([10, 15, 60], [3, 2, 5]);
  const s3 = await new SlowStore(bench).open();
  try {
    const run = await sharedRun(bench, s3, 'ten-workers', bench.size(200, 30));
    const rpm = 60 * CALLS_A_SECOND;
    await bench.script({ rpm, latencyMs: 100 });
    const commands = [...(await run.addWorkers(workers - 1)), bench.start(['run', ...run.args, '--rpm', String(rpm)])];
    await bench.untilServed(1);
    await sleep(1000 * (settlingSeconds + seconds));
    assertAllAlive(commands);
    const spenders = await s3.spenders('ten-workers');
    assert(spenders === workers, `Only ${spenders} of ${workers} workers made calls.`);

    const { perSecond, refused, requests, repeats } = await bench.server.stats();
    assert(repeats === 0, `${repeats} replies were bought twice.`);
    const measured = perSecond.slice(settlingSeconds, settlingSeconds + seconds);
    const calls = measured.reduce((sum, second) => sum + second.requests, 0);
    const name = `ten workers, a budget, S3 at ${SLOW_STORE_MS} ms`;
    const share = { value: (100 * calls) / (CALLS_A_SECOND * seconds), note: `${rpm} rpm, ${seconds} s` };
    yield { name: `${name}: share of the quota used`, unit: '%', atLeast: 95, ...share };
    const refusals = { value: (100 * refused) / requests, note: `${refused} of ${requests}` };
    yield { name: `${name}: requests refused`, unit: '%', atMost: 0.5, ...refusals };
  } finally {
    await bench.reset();
    await s3.close();
  }
}
