import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Span } from '../core/question';
import type { VideoFacts } from '../core/video';
import { firstFrame } from './list-frames';
import { badVideo } from './process-log';
import type { FfmpegPrograms } from './programs';
import { type FfmpegJob, runFfmpeg, THREADS } from './run-ffmpeg';
import {
  clampTime,
  fittedSize,
  frameCount,
  planPasses,
  printedIndex,
  printFilter,
  type Shot,
  samplingFilters,
} from './sampling';
import { seekPoints } from './seek-points';

const RATE = 30;
/** One ffmpeg pass cuts at most this many clips, because they stay on disk until the pass has succeeded. */
const CLIPS_PER_PASS = 60;
const H264_OPTIONS = [
  ...['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '23', '-threads', THREADS, '-colorspace', 'smpte170m'],
  // With no reordered frames and a full key frame at each cut, every clip stands alone and starts at 0.
  ...['-bf', '0', '-forced-idr', '1'],
  ...['-f', 'segment', '-reset_timestamps', '1', '-segment_format_options', 'movflags=+faststart'],
];

/**
 * Calls `onClip` once per span with a silent H.264 MP4 of 30 frames a second, whose first frame is the one on screen at
 * the span's start. A span is cut to the video's length, and has at least one frame.
 */
export async function cutClips(
  programs: FfmpegPrograms,
  file: string,
  { facts, spans, maxSide }: { facts: VideoFacts; spans: Span[]; maxSide: number },
  onClip: (clip: { span: Span; mp4: Buffer }) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  if (spans.length === 0) return;
  const shots = spans.map((span) => {
    const start = clampTime(span.start, facts);
    return { span, start, count: Math.max(1, Math.ceil((clampTime(span.end, facts) - start - 0.001) * RATE)) };
  });
  const source = { program: programs.ffmpeg, file, signal };
  const { timestamp: origin } = await firstFrame(source);
  const pictureFilters = [
    `scale=${fittedSize(facts, maxSide, 2)}:flags=bicubic:out_range=tv:out_color_matrix=bt601`,
    'format=yuv420p',
    'setsar=1',
    'metadata=mode=add:key=counted:value=1',
    printFilter('counted'),
  ];

  for (const pass of planPasses(shots, RATE, CLIPS_PER_PASS)) {
    const folder = await mkdtemp(join(tmpdir(), 'vidqa-clips-'));
    try {
      const filters = [...samplingFilters(pass, RATE, origin), ...pictureFilters];
      const outputOptions = [...H264_OPTIONS, ...cutOptions(pass)];
      const job = { ...source, frames: frameCount(pass), filters, outputOptions, folder, output: '%d.mp4' };
      const start = pass[0]?.start ?? 0;
      if ((await encode(job, start, origin)) !== job.frames) {
        throw badVideo(file, `lacks frames after ${start} s, though it should last ${facts.duration} s`);
      }
      for (const [index, { span }] of pass.entries()) {
        await onClip({ span, mp4: await readFile(join(folder, `${index}.mp4`), { signal }) });
      }
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}

function cutOptions(pass: Shot[]): string[] {
  let total = 0;
  const ends = pass.map(({ count }) => (total += count));
  const times = ends.map((end) => (end / RATE).toFixed(6));
  return ['-force_key_frames', times.join(','), '-segment_frames', ends.join(',')];
}

/** Returns how many frames were written. */
async function encode(job: FfmpegJob, start: number, origin: number): Promise<number> {
  for (const point of await seekPoints(job.file, origin + start, origin)) {
    let done = 0;
    for await (const line of runFfmpeg({ ...job, ...point }, ({ lines }) => lines(3))) {
      const index = printedIndex(line);
      if (index === done) done++;
      else if (index !== undefined) break;
    }
    if (done > 0) return done;
  }
  return 0;
}
