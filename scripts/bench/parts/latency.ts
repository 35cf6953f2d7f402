import assert from 'node:assert/strict';
import { type Bench, median } from '../bench';
import type { Figure } from '../figure';
import { finishedSubsetRun, subsetArgs } from '../subset';

/** What a user waits for. Each figure is a median. */
export async function* latency(bench: Bench): AsyncGenerator<Figure> {
  const { args, status } = await finishedSubsetRun(bench);
  const note = `${status.variants[0]?.questions} questions`;
  await bench.server.reset();
  const again = await bench.medianSeconds(['run', ...args], 3);
  const { requests } = await bench.server.stats();
  assert(requests === 0, `A finished run made ${requests} calls.`);
  yield { name: 'a finished run, run again', value: again, unit: 's', atMost: 3, note: `${note}, no call` };
  yield { name: '--help', value: await bench.medianSeconds(['--help'], 5), unit: 's', atMost: 0.3 };
  yield { name: 'status', value: await bench.medianSeconds(['status', status.name], 5), unit: 's', atMost: 1, note };

  const waits: number[] = [];
  while (waits.length < bench.size(3, 1)) {
    const name = `first-call-${waits.length}`;
    await bench.server.reset();
    const began = Date.now();
    const { ended } = bench.start(['run', ...subsetArgs(bench, name), '--name', name]);
    await bench.untilServed(1);
    waits.push((Number((await bench.server.stats()).firstCallAt) - began) / 1000);
    await bench.command(['cancel', name]);
    await ended;
  }
  yield { name: 'from run to its first call', value: median(waits), unit: 's', atMost: 3, note };
}
