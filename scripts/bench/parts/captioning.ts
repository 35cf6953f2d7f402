import assert from 'node:assert/strict';
import { assertServed, type Bench, callingSeconds, percentBusy } from '../bench';
import { type Figure, rounded } from '../figure';
import { distinctVideos } from '../videos';

const SLOTS = 8;

/** Whether decoding runs ahead of the captioner. */
export async function* captioning(bench: Bench): AsyncGenerator<Figure> {
  const [count, seconds] = bench.size<[number, number]>([8, 180], [2, 10]);
  const videos = await distinctVideos(count, seconds);
  await bench.useHome('captioning');
  await bench.script({ slots: SLOTS, latencyMs: 200 });
  const questions = bench.data(count).slice(0, 2);
  const run = await bench.run(['llovi', ...questions, '--videos', videos, ...bench.model('captioner')]);
  const { stats } = run;
  assertServed(stats, count * (seconds + 1));
  assert(stats.images === count * seconds, `The server saw ${stats.images} frames.`);
  const note = `${count} videos of ${seconds} s; calls for ${rounded(callingSeconds(stats))} of ${rounded(run.seconds)} s`;
  yield { name: `${SLOTS} slots of 200 ms: busy`, value: percentBusy(stats, SLOTS), unit: '%', atLeast: 95, note };
}
