import { cutClips } from '../../../lib/media/cut-clips';
import { dataFile, describeWithData } from '../../support/real-data';
import { readClipNumbers } from '../../support/videos';
import { framesAt, probe, programs, signal, sizeOf } from './media-setup';

describeWithData('real videos', () => {
  test.each([
    ['nextqa/6037747123.mp4', 30.66, 640, 480],
    ['star/EK19H.mp4', 17.75, 480, 360],
    ['star/clips/M6ERH_30_33.mp4', 2.03, 480, 270],
    ['open/one-by-one-person-detection.mp4', 139.4, 768, 432],
    ['open/bottle-detection.mp4', 39.85, 640, 360],
    ['open/asl_book.mkv', 3.63, 640, 480],
    ['awkward/rotation_0.mov', 0.1, 568, 320],
    ['awkward/rotation_90.mov', 0.1, 320, 568],
    ['awkward/vfr.mp4', 8.73, 3026, 1386],
    ['awkward/no_duration.webm', 4.94, 1280, 720],
    ['awkward/odd_dimensions_vp9.webm', 1, 161, 121],
  ])('%s', async (name, duration, width, height) => {
    const file = dataFile(`videos/${name}`);
    const facts = await probe(file);
    expect(facts).toEqual({ duration: expect.closeTo(duration, 2), width, height });

    // no_duration.webm is black throughout.
    const frames = await framesAt(file, facts, [Math.max(0, duration - 5), duration - 0.05, duration + 1], 4000);
    expect(frames.map(({ jpeg, black }) => ({ ...sizeOf(jpeg), black }))).toEqual(
      Array(3).fill({ width, height, black: name.includes('no_duration') }),
    );
    expect(await framesAt(file, facts, [duration + 1], 4000)).toEqual([frames[2]]);

    const counts: number[] = [];
    const count = async ({ mp4 }) => void counts.push((await readClipNumbers(programs.ffmpeg, mp4)).length);
    await cutClips(programs, file, { facts, spans: [{ start: 0, end: 0.1 }], maxSide: 256 }, count, signal);
    expect(counts).toEqual([3]);
  });
});
