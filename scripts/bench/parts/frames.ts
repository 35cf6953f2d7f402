import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../../infra/programs';
import { runProgram } from '../../../infra/run-program';
import { listVideoFolder } from '../../../lib/datasets/find-videos';
import { MediaMaker } from '../../../lib/media/media-maker';
import { fittedSize } from '../../../lib/media/sampling';
import { folderStore } from '../../../lib/store/folder-store';
import { type Bench, median, timed } from '../bench';
import { type Figure, rounded } from '../figure';
import { repeatedVideo } from '../videos';

const FRAME_SIZE = 512;

interface Race {
  file: string;
  times: number[];
  /** How bare ffmpeg picks the same frames: flags before the input, filters, and flags after. */
  bare: { before: string[]; filters: string[]; after: string[] };
  repeats: number;
}

/** Frames into a folder store, against ffmpeg alone. */
export async function* frames(bench: Bench): AsyncGenerator<Figure> {
  const piece = bench.size(180, 10);
  const long = bench.size(20, 3);
  let pass = 0;
  for (const times of [1, long]) {
    const seconds = piece * times;
    const { probe, own, bare } = await race(bench, {
      file: await repeatedVideo(piece, times),
      times: Array.from({ length: seconds }, (_, second) => second + 0.5),
      bare: { before: [], filters: ['fps=1'], after: ['-frames:v', `${seconds}`] },
      repeats: times === 1 ? bench.size(3, 1) : 1,
    });
    const note = `${rounded(own)} s and ${rounded(probe)} s to probe, against ${rounded(bare)} s`;
    const name = `a frame a second of ${seconds} s, over bare ffmpeg's time`;
    yield { name, value: (probe + own) / bare, unit: 'x', atMost: 1.3, note };
    pass = bare;
  }

  const time = 0.9 * piece * long + 0.5;
  const { own, bare } = await race(bench, {
    file: await repeatedVideo(piece, long),
    times: [time],
    bare: { before: ['-ss', `${time}`], filters: [], after: ['-frames:v', '1'] },
    repeats: bench.size(3, 1),
  });
  const note = `${rounded(own)} s once probed, against ${rounded(bare)} s for a bare seek`;
  // Without a seek, decoding up to this frame would take 90% of a whole pass's time.
  yield {
    name: `one frame at ${time} s, of a whole pass's time`,
    value: (100 * own) / pass,
    unit: '%',
    atMost: 5,
    note,
  };
}

async function race(
  bench: Bench,
  { file, times, bare, repeats }: Race,
): Promise<Record<'probe' | 'own' | 'bare', number>> {
  const ffmpeg = await findProgram('ffmpeg', console.error);
  const ffprobe = await findProgram('ffprobe', console.error);
  const [source] = await listVideoFolder(dirname(file));
  assert(source, `${file} is missing.`);
  const { signal } = new AbortController();
  const seconds = { probe: [] as number[], own: [] as number[], bare: [] as number[] };
  while (seconds.own.length < repeats) {
    const store = mkdtempSync(join(bench.folder, 'frames-'));
    const maker = new MediaMaker(folderStore(store), { ffmpeg, ffprobe });
    const probed = await timed(() => maker.probe(source, signal));
    const order = { source, video: probed.result, frameSize: FRAME_SIZE, frames: times, clips: [], verify: false };
    seconds.probe.push(probed.seconds);
    seconds.own.push((await timed(() => maker.make(order, signal))).seconds);
    await maker.close();

    const folder = mkdtempSync(join(bench.folder, 'frames-'));
    const filters = [...bare.filters, `scale=${fittedSize(probed.result, FRAME_SIZE, 1)}`].join();
    const args = ['-nostdin', '-v', 'error', ...bare.before, '-i', file, '-vf', filters, '-q:v', '3', ...bare.after];
    seconds.bare.push((await timed(() => runProgram(ffmpeg, [...args, join(folder, '%d.jpg')]))).seconds);

    for (const made of [store, folder]) {
      const jpegs = readdirSync(made, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jpg'));
      assert(jpegs.length === times.length, `${made} has ${jpegs.length} frames in place of ${times.length}.`);
    }
  }
  return { probe: median(seconds.probe), own: median(seconds.own), bare: median(seconds.bare) };
}
