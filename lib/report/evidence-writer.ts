import { gzipSync } from 'node:zlib';
import pMap from 'p-map';
import { messageOf } from '../core/failure';
import type { Detail } from '../core/outcome';
import type { Span } from '../core/question';
import type { Media } from '../core/steps';
import type { ProbedVideo } from '../core/video';
import type { EvidenceSpans } from '../results/scoring/score-grounding';
import type { ResultRow } from '../results/stored/run-results';
import { clipKey, frameKey, getMedia } from '../store/media';
import type { RunStore } from '../store/runs/run-store';
import { type AnswerEvidence, EVIDENCE_CALLBACK } from './page-data';
import type { SideFolder } from './side-folder';

export interface EvidenceOptions {
  /** The annotated spans, by question id: they give grounding scores, and are drawn beside the events. */
  evidenceSpans?: EvidenceSpans;
  /** For how many questions of each run the events' clips are shown: the first that have events. Default 20. */
  clips?: number;
  /** Puts the spans' clips in the store, where they are not there yet. */
  cutClips?: (run: RunStore, question: number, video: ProbedVideo, spans: Span[]) => Promise<void>;
}

const DEFAULT_CLIPS = 20;

/** Copies one run's evidence from the store to a side folder. */
export class EvidenceWriter {
  private readonly clipped = new Set<number>();
  /** Why a question's clips could not be cut. */
  private readonly faults = new Map<number, string>();

  constructor(
    private readonly run: RunStore,
    private readonly frameSize: number,
    private readonly folder: SideFolder,
    private readonly options: EvidenceOptions,
  ) {}

  /** Writes one file for some ended rows of a variant. Returns its name, and the questions in it that have clips. */
  async write(variant: number, rows: readonly ResultRow[]): Promise<{ file: string; withClips: Set<number> }> {
    const read = async (row: ResultRow) => {
      const detail = await this.run.detail({ question: row.index, variant }).get();
      return { index: row.index, detail, evidence: await this.evidenceOf(row, detail) };
    };
    const answers = await pMap(rows, read, { concurrency: 16 });

    const withClips = new Set<number>();
    for (const { index, detail, evidence } of answers) {
      evidence.clips = await this.clipsOf(index, detail);
      if (evidence.clips?.some(Boolean)) withClips.add(index);
    }

    const byQuestion = Object.fromEntries(answers.map(({ index, evidence }) => [index, evidence]));
    const script = `${EVIDENCE_CALLBACK}("${gzipSync(JSON.stringify(byQuestion), { level: 3 }).toString('base64')}")\n`;
    return { file: await this.folder.add(script, 'js', script), withClips };
  }

  notices(): string[] {
    const [first] = this.faults.values();
    if (first === undefined) return [];
    const questions = this.faults.size === 1 ? 'one question' : `${this.faults.size} questions`;
    return [`The clips of ${questions} of run "${this.run.name}" could not be cut: ${first}`];
  }

  private async evidenceOf({ question, outcome }: ResultRow, detail?: Detail): Promise<AnswerEvidence> {
    const { video, evidence, span } = detail ?? {};
    const key = video && evidence?.background && frameKey(this.mediaOf(video), evidence.background.time);
    return {
      ...evidence,
      events: evidence?.events ?? outcome?.moments,
      span,
      failure: outcome?.failure,
      annotated: this.options.evidenceSpans?.get(question.id),
      frame: key ? await this.copy(key, 'jpg') : undefined,
    };
  }

  private async clipsOf(question: number, { video, evidence }: Partial<Detail> = {}): Promise<AnswerEvidence['clips']> {
    const { clips = DEFAULT_CLIPS, cutClips } = this.options;
    const events = evidence?.events;
    if (!video || !events?.length || (!this.clipped.has(question) && this.clipped.size >= clips)) return undefined;
    this.clipped.add(question);
    try {
      await cutClips?.(this.run, question, video, events);
    } catch (error) {
      this.faults.set(question, messageOf(error));
    }
    const media = this.mediaOf(video);
    return pMap(events, async (span) => (await this.copy(clipKey(media, span), 'mp4')) ?? null, { concurrency: 4 });
  }

  private mediaOf({ content }: ProbedVideo): Media {
    return { content, frameSize: this.frameSize };
  }

  private async copy(key: string, extension: 'jpg' | 'mp4'): Promise<string | undefined> {
    const bytes = await getMedia(this.run.store, key);
    return bytes && this.folder.add(key, extension, bytes);
  }
}
