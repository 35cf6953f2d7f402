import { QuestionFailure } from '../failure';
import type { Span } from '../question';
import type { Sample } from '../sample';
import type { Media, Origin, Steps } from '../steps';
import type { PromptItem } from '../tools';
import type { ProbedVideo, VideoSource } from '../video';

/** Gets one sample's frames and clips into the store, each once. */
export class MediaSupply {
  video: ProbedVideo | undefined;
  readonly blackFrames = new Set<number>();
  readonly clampedFrames = new Set<number>();
  private readonly supplied = new Set<string>();

  constructor(
    private readonly sample: Sample,
    private readonly steps: Steps,
  ) {
    this.video = sample.video;
  }

  async probe(origin: Origin): Promise<ProbedVideo> {
    this.video ??= await this.steps.probe({ ...origin, source: this.source() });
    return this.video;
  }

  /** Moves the items' times onto the file's own clock. Published captions often run past its end. */
  async locate(origin: Origin, items: PromptItem[]): Promise<{ footage?: Media; items: PromptItem[] }> {
    if (!items.some(({ frames, clip }) => frames?.length || clip)) return { items };
    const { content, duration } = await this.probe(origin);
    const { source, captions, question, frameSize } = this.sample;
    const offset = source?.alreadyCut && captions ? (question.start ?? 0) : 0;
    const inFile = (time: number): number => {
      if (!Number.isFinite(time)) throw new Error(`${time} is not a time in seconds.`);
      if (time - offset > duration + 0.001) this.clampedFrames.add(time);
      return Math.round(Math.max(0, Math.min(time - offset, duration)) * 1000) / 1000;
    };
    return {
      footage: { content, frameSize },
      items: items.map(({ values, frames, clip }) => ({
        values,
        frames: frames?.map(inFile),
        clip: clip && { start: inFile(clip.start), end: inFile(clip.end) },
      })),
    };
  }

  /** Extracts what located items show. With `verify`, also what is thought to be there. */
  async supply(origin: Origin, items: PromptItem[], verify: boolean): Promise<void> {
    // Offline, every reply comes from the store, and that takes no pixels.
    if (this.sample.offline) return;
    const nameOf = (piece: number | Span): string => JSON.stringify(piece);
    const isNeeded = (piece: number | Span): boolean => verify || !this.supplied.has(nameOf(piece));
    const frames = [...new Set(items.flatMap((item) => item.frames ?? []))].filter(isNeeded);
    const clips = items.flatMap((item) => item.clip ?? []).filter(isNeeded);
    if (frames.length + clips.length === 0) return;

    const video = await this.probe(origin);
    const { frameSize } = this.sample;
    const black = await this.steps.extract({
      ...origin,
      source: this.source(),
      video,
      frameSize,
      frames,
      clips,
      verify,
    });
    for (const time of black) this.blackFrames.add(time);
    for (const piece of [...frames, ...clips]) this.supplied.add(nameOf(piece));
  }

  private source(): VideoSource {
    if (this.sample.source) return this.sample.source;
    throw new QuestionFailure('method error', 'The method looks at frames, but its needs() does not say videos: true.');
  }
}
