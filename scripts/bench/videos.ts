import { join } from 'node:path';
import { buildOnce, cacheFolder } from '../../infra/cache';
import { findProgram } from '../../infra/programs';
import { runProgram } from '../../infra/run-program';
import { dataFile } from './data';

/** 640x360 at 30 frames a second, and 768x432 at 10. */
const SOURCES = ['bottle-detection.mp4', 'one-by-one-person-detection.mp4'];
const QUIET = ['-nostdin', '-v', 'error'];

async function ffmpeg(...args: string[]): Promise<void> {
  await runProgram(await findProgram('ffmpeg', console.error), [...QUIET, ...args]);
}

async function cached(name: string, fill: (empty: string) => Promise<void>): Promise<string> {
  const folder = join(cacheFolder(), 'bench-videos', name);
  await buildOnce(folder, console.error, fill);
  return folder;
}

/** A folder of `v0.mp4`, `v1.mp4`... Their colours drift, so that no two frames are the same. */
export function distinctVideos(count: number, seconds: number): Promise<string> {
  return cached(`${count}x${seconds}s`, async (folder) => {
    for (let index = 0; index < count; index++) {
      const source = dataFile(`videos/open/${SOURCES[index % SOURCES.length]}`);
      const coding = ['-an', '-vf', `hue=h=${11 * index}+t`, '-c:v', 'libx264', '-preset', 'veryfast'];
      await ffmpeg('-stream_loop', '-1', '-i', source, '-t', `${seconds}`, ...coding, join(folder, `v${index}.mp4`));
    }
  });
}

/** One video of `seconds`, `times` over. */
export async function repeatedVideo(seconds: number, times: number): Promise<string> {
  const piece = join(await distinctVideos(1, seconds), 'v0.mp4');
  const folder = await cached(`${seconds}s-${times}-times`, (empty) =>
    ffmpeg('-stream_loop', `${times - 1}`, '-i', piece, '-c', 'copy', join(empty, 'video.mp4')),
  );
  return join(folder, 'video.mp4');
}
