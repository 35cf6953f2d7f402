import assert from 'node:assert/strict';
import { assertServed, type Bench, callingSeconds, percentBusy } from '../bench';
import { videoeventCalls } from '../data';
import { type Figure, rounded } from '../figure';
import { readSubset, subsetArgs } from '../subset';

const SLOTS = 256;

/** Whether vidqa keeps a slow server full. */
export async function* slots(bench: Bench): AsyncGenerator<Figure> {
  await bench.useHome('slots');
  await bench.script({ latencyMs: 500 });
  const { stats } = await bench.run([...subsetArgs(bench, 'slow'), '--concurrency', `${SLOTS}`]);
  assertServed(stats, videoeventCalls(await readSubset(bench)));
  assert(stats.peakInFlight <= SLOTS, `${stats.peakInFlight} calls were in flight at once.`);
  const note = `${stats.served} calls in ${rounded(callingSeconds(stats))} s`;
  yield { name: `${SLOTS} slots of 500 ms: busy`, value: percentBusy(stats, SLOTS), unit: '%', atLeast: 95, note };
}
