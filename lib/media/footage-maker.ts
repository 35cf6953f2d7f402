import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pMap from 'p-map';
import type { Span } from '../core/question';
import type { ExtractStep } from '../core/steps';
import type { ProbedVideo, VideoSource } from '../core/video';
import { clipKey, footagePrefix, frameKey, getFootage, probeKey, putFootage } from '../store/footage';
import { putRecord } from '../store/records';
import type { Store } from '../store/store';
import { cutClips } from './cut-clips';
import { extractFrames } from './extract-frames';
import { probeVideo } from './probe-video';
import type { FfmpegPrograms } from './programs';
import { VideoFiles } from './video-files';

const WRITES_AT_ONCE = 8;
/** An empty object under a frame's key with this ending says that the frame is black. */
const BLACK = '.black';

export type FootageOrder = Pick<ExtractStep, 'source' | 'video' | 'frameSize' | 'frames' | 'clips' | 'verify'>;

/** Puts a video's measurements, frames and clips in the store. */
export class FootageMaker {
  private readonly files = new VideoFiles();

  constructor(
    private readonly store: Store,
    private readonly programs: FfmpegPrograms,
  ) {}

  probe(source: VideoSource, signal: AbortSignal): Promise<ProbedVideo> {
    return this.files.using(source, async (file) => {
      const facts = await probeVideo(this.programs, file, signal);
      const hash = createHash('sha256');
      await pipeline(createReadStream(file), hash, { signal });
      const video = { ...facts, content: hash.digest('hex').slice(0, 32) };
      await putRecord(this.store, probeKey(source), video, { sync: false });
      return video;
    });
  }

  /** The part of an order that the store lacks, and the times of its frames that are known to be black. */
  async survey(order: FootageOrder): Promise<{ lacking: FootageOrder | undefined; black: number[] }> {
    const footage = { content: order.video.content, frameSize: order.frameSize };
    const names = new Set(await this.store.list(footagePrefix(footage)));
    const isListed = (key: string): boolean => names.has(posix.basename(key));
    const lacks = async (key: string): Promise<boolean> =>
      !isListed(key) || (order.verify && !(await getFootage(this.store, key)));
    const lackingOf = async <T>(pieces: T[], keyOf: (piece: T) => string): Promise<T[]> => {
      const lacking = await pMap(pieces, (piece) => lacks(keyOf(piece)), { concurrency: WRITES_AT_ONCE });
      return pieces.filter((_, index) => lacking[index]);
    };
    const frames = await lackingOf(order.frames, (time) => frameKey(footage, time));
    const clips = await lackingOf(order.clips, (span) => clipKey(footage, span));
    return {
      lacking: frames.length + clips.length > 0 ? { ...order, frames, clips } : undefined,
      black: order.frames.filter((time) => isListed(frameKey(footage, time) + BLACK)),
    };
  }

  /** Resolves to the times of the black frames. */
  async make({ source, video, frameSize, frames, clips }: FootageOrder, signal: AbortSignal): Promise<number[]> {
    const { store, programs } = this;
    const footage = { content: video.content, frameSize };
    const blackTimes: number[] = [];
    const writes: Promise<void>[] = [];
    async function write(key: string, bytes: Buffer): Promise<void> {
      const written = putFootage(store, key, bytes);
      written.catch(() => {});
      if (writes.push(written) >= WRITES_AT_ONCE) await writes.shift();
    }
    async function onFrame({ time, jpeg, black }: { time: number; jpeg: Buffer; black: boolean }): Promise<void> {
      const key = frameKey(footage, time);
      if (black) {
        blackTimes.push(time);
        await store.put(key + BLACK, new Uint8Array(), { sync: false });
      }
      await write(key, jpeg);
    }
    const onClip = ({ span, mp4 }: { span: Span; mp4: Buffer }): Promise<void> => write(clipKey(footage, span), mp4);

    await this.files.using(source, async (file) => {
      await extractFrames(programs, file, { facts: video, times: frames, maxSide: frameSize }, onFrame, signal);
      await cutClips(programs, file, { facts: video, spans: clips, maxSide: frameSize }, onClip, signal);
    });
    await Promise.all(writes);
    return blackTimes;
  }

  close(): Promise<void> {
    return this.files.close();
  }
}
