import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

/** A frame shows its number in binary, as a grid of light and dark cells that survives scaling and compression. */
const [COLUMNS, ROWS] = [6, 3];
const CELLS = COLUMNS * ROWS;

export interface NumberedVideo {
  seconds: number;
  /** Frames a second, such as 30 (the default) or "30000/1001". */
  rate?: number | string;
  width?: number;
  height?: number;
  /** Applied after the frames are numbered, such as `setsar=2`, or a `select` that makes the rate variable. */
  filters?: string[];
  /** Output options in place of the default H.264 ones. */
  encoding?: string[];
}

/** Runs ffmpeg and returns its standard output. */
export async function ffmpegOutput(ffmpeg: string, args: string[], input?: Buffer): Promise<Buffer> {
  const options = { encoding: 'buffer', maxBuffer: 2 ** 28 } as const;
  const running = promisify(execFile)(ffmpeg, ['-v', 'error', '-y', ...args], options);
  // ffmpeg may exit before it has read everything; its exit code tells whether that is a fault.
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** Writes a video whose frames show their numbers, from 0, and returns its path. The extension picks the container. */
export async function makeNumberedVideo(ffmpeg: string, file: string, video: NumberedVideo): Promise<string> {
  const { seconds, rate = 30, width = 96, height = 48, filters = [] } = video;
  const { encoding = ['-c:v', 'libx264', '-preset', 'veryfast', '-g', '60'] } = video;
  const graph = [
    `color=size=${COLUMNS}x${ROWS + 1}:rate=${rate}:duration=${seconds}`,
    'format=gray',
    `crop=${COLUMNS}:${ROWS}`,
    `geq=lum='60+160*mod(floor(N/pow(2,X+${COLUMNS}*Y)),2)'`,
    `scale=${width}:${height}:flags=neighbor`,
    'setsar=1',
    'format=yuv420p',
    ...filters,
  ];
  const output = ['-fps_mode', 'passthrough', ...encoding, `file:${resolve(file)}`];
  await ffmpegOutput(ffmpeg, ['-f', 'lavfi', '-i', graph.join(','), ...output]);
  return file;
}

/** The number that a JPEG of a numbered video shows. */
export async function readFrameNumber(ffmpeg: string, jpeg: Buffer): Promise<number> {
  const [number] = await readFrameNumbers(ffmpeg, [jpeg]);
  if (number === undefined) throw new Error('This is not a JPEG.');
  return number;
}

/** The numbers of many JPEGs, from one run of ffmpeg. */
export function readFrameNumbers(ffmpeg: string, jpegs: Buffer[]): Promise<number[]> {
  return readNumbers(ffmpeg, ['-f', 'image2pipe', '-c:v', 'mjpeg'], Buffer.concat(jpegs));
}

/** The number of each frame in an MP4 clip of a numbered video. */
export function readClipNumbers(ffmpeg: string, mp4: Buffer): Promise<number[]> {
  return readNumbers(ffmpeg, ['-f', 'mp4'], mp4);
}

async function readNumbers(ffmpeg: string, format: string[], input: Buffer): Promise<number[]> {
  const shrink = ['-vf', `format=gray,scale=${COLUMNS}:${ROWS}:flags=area`, '-fps_mode', 'passthrough'];
  const cells = await ffmpegOutput(ffmpeg, [...format, '-i', 'pipe:0', ...shrink, '-f', 'rawvideo', 'pipe:1'], input);
  return Array.from({ length: cells.length / CELLS }, (_, frame) =>
    cells
      .subarray(frame * CELLS, (frame + 1) * CELLS)
      .reduce((sum, light, bit) => sum + (light > 140 ? 2 ** bit : 0), 0),
  );
}
