import { execFileSync } from 'node:child_process';
import { cutClips } from '../../../lib/media/cut-clips';
import { readClipNumbers } from '../../support/videos';
import { badVideo, numbered, probe, programs, signal } from './media-setup';

async function clipsOf(file, spans, facts?) {
  const clips = new Map();
  const request = { facts: facts ?? (await probe(file)), spans, maxSide: 63 };
  await cutClips(programs, file, request, async ({ span, mp4 }) => void clips.set(span, mp4), signal);
  return spans.map((span) => clips.get(span));
}

const from = (first, count) => Array.from({ length: count }, (_, index) => first + index);

test('180 adjacent spans each get their own frames, as H.264 that browsers play', async () => {
  const file = await numbered('three-minutes.mp4', { seconds: 180 });
  const clips = await clipsOf(
    file,
    from(0, 180).map((start) => ({ start, end: start + 1 })),
  );
  for (const second of [0, 1, 59, 60, 131, 179]) {
    expect(await readClipNumbers(programs.ffmpeg, clips[second])).toEqual(from(30 * second, 30));
  }
  const show = ['-v', 'error', '-show_entries', 'stream=codec_name,pix_fmt,width,height,start_time,duration'];
  const streams = execFileSync(programs.ffprobe, [...show, '-of', 'csv=p=0', 'pipe:0'], { input: clips[131] });
  expect(streams.toString().trim()).toBe('h264,62,32,yuv420p,0.000000,1.000000');
  expect(clips[131].indexOf('moov')).toBeLessThan(clips[131].indexOf('mdat'));
});

test('spans may overlap, start between frames, be an instant or pass the end', async () => {
  const file = await numbered('spans.ts', { seconds: 20 });
  const spans = [
    [19.9, 25],
    [5.05, 5.25],
    [5.1, 5.2],
    [7, 7],
    [30, 31],
  ].map(([start, end]) => ({ start, end }));
  const numbers = await Promise.all((await clipsOf(file, spans)).map((mp4) => readClipNumbers(programs.ffmpeg, mp4)));
  expect(numbers).toEqual([from(597, 3), from(151, 6), from(153, 3), [210], [599]]);
});

test('a video that ends before its facts say gives no short clip', async () => {
  const file = await numbered('shorter.mp4', { seconds: 2 });
  const facts = { duration: 5, width: 96, height: 48 };
  await expect(clipsOf(file, [{ start: 1, end: 4 }], facts)).rejects.toMatchObject(badVideo(/lacks frames/));
});
