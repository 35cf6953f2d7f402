import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { HEIGHT, Picture, WIDTH } from './picture';
import { SCENES, type Scene } from './scenes';

const VIDEO = 'sample';
const RATE = 15;
const FRAMES_PER_SCENE = 4 * RATE;

/**
 * No smoothing, since the paper's window is for videos of three minutes and this one lasts twelve seconds. Long clips,
 * since a caption takes three seconds on a small CPU.
 */
export const SAMPLE_OPTIONS = { clipSeconds: 4, window: 1, stride: 1 };

export const QUESTIONS = [
  {
    id: 'ball',
    question: 'What color is the ball on the grass?',
    choices: ['yellow', 'red', 'purple', 'black'],
    answer: 'red',
    type: 'color',
  },
  {
    id: 'night',
    question: 'What is in the sky above the house at night?',
    choices: ['an airplane', 'fireworks', 'the moon', 'a kite'],
    answer: 'the moon',
    type: 'object',
  },
  {
    id: 'sea',
    question: 'What is moving across the water?',
    choices: ['a sailboat', 'a duck', 'a swimmer', 'a whale'],
    answer: 'a sailboat',
    type: 'object',
  },
];

/**
 * Writes a 12-second cartoon of three scenes, and a question about each. Returns the folder of videos and the question
 * file. A video that is there already is kept, so that a run on it can be resumed.
 */
export async function makeSample(
  folder: string,
  ffmpeg: string,
  scenes: readonly Scene[] = SCENES,
): Promise<{ videos: string; questions: string }> {
  const [videos, questions] = [resolve(folder, 'videos'), resolve(folder, 'questions.jsonl')];
  await mkdir(videos, { recursive: true });
  const video = join(videos, `${VIDEO}.mp4`);
  if (!existsSync(video)) {
    const unfinished = resolve(folder, `${VIDEO}.${process.pid}.part`);
    await encode(ffmpeg, scenes, unfinished);
    await rename(unfinished, video);
  }
  const rows = QUESTIONS.map(({ id, ...rest }) => `${JSON.stringify({ id, video: VIDEO, ...rest })}\n`);
  await writeFile(questions, rows.join(''));
  return { videos, questions };
}

async function encode(ffmpeg: string, scenes: readonly Scene[], file: string): Promise<void> {
  const input = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', `${WIDTH}x${HEIGHT}`, '-r', `${RATE}`, '-i', 'pipe:0'];
  const output = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '18', '-pix_fmt', 'yuv420p', '-f', 'mp4'];
  const running = promisify(execFile)(ffmpeg, ['-v', 'error', '-y', ...input, ...output, `file:${file}`]);
  // If ffmpeg fails, its own message says more than the broken pipe does.
  const { stdin } = running.child;
  if (stdin) Readable.from(frames(scenes)).pipe(stdin.on('error', () => {}));
  await running;
}

function* frames(scenes: readonly Scene[]): Generator<Buffer> {
  for (const draw of scenes) {
    for (let frame = 0; frame < FRAMES_PER_SCENE; frame++) {
      const picture = new Picture();
      draw(picture, frame / FRAMES_PER_SCENE);
      yield picture.pixels;
    }
  }
}
