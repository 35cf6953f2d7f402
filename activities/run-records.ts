import { LRUCache } from 'lru-cache';
import { type Control, RELAUNCHED, RunPaused, recordsDamaged } from '../lib/core/control';
import type { IndexedQuestion, Manifest } from '../lib/core/manifest';
import type { Outcome } from '../lib/core/outcome';
import type { EndedSample, PendingSample, Tallies } from '../lib/core/run-steps';
import { type Sample, type SampleRef, sampleOf } from '../lib/core/sample';
import type { SolvedExample } from '../lib/core/tools';
import type { ProbedVideo } from '../lib/core/video';
import { probeKey } from '../lib/store/media';
import { getRecord } from '../lib/store/records';
import {
  type OutcomePage,
  outcomeIn,
  outcomeKey,
  PAGE_SIZE,
  pageOf,
  type QuestionPage,
  type RunStore,
} from '../lib/store/runs/run-store';
import { QuestionWindow } from './question-window';

const PAGES_KEPT = 16;

/** One launch of a run, as its workflows read and write it. What cannot change during a launch is read once. */
export class RunRecords {
  readonly window: QuestionWindow = new QuestionWindow();
  private readonly pages = new LRUCache<number, QuestionPage>({
    max: PAGES_KEPT,
    fetchMethod: async (page) => this.required(await this.run.questions(page).get()),
    ignoreFetchAbort: true,
  });

  private constructor(
    readonly run: RunStore,
    readonly control: Control,
    private readonly manifest: Manifest,
    private readonly index: IndexedQuestion[],
    private readonly examples: SolvedExample[],
  ) {}

  static async open(run: RunStore, epoch: number): Promise<RunRecords> {
    const [control, manifest, index, examples] = await Promise.all([
      run.control.get(),
      run.manifest.get(),
      run.index.get(),
      run.examples.get(),
    ]);
    const lacksExamples = !examples && manifest?.variants.some((variant) => variant.examples.length > 0);
    if (!control || !manifest || !index || lacksExamples) throw new RunPaused(recordsDamaged(run.store.location));
    if (control.epoch !== epoch) throw new RunPaused(RELAUNCHED);
    return new RunRecords(run, control, manifest, index.slice(0, control.count), examples ?? []);
  }

  get pageCount(): number {
    return Math.ceil(this.index.length / PAGE_SIZE);
  }

  get hasOwnMethods(): boolean {
    return this.manifest.variants.some(({ code }) => code);
  }

  get total(): number {
    const { index, manifest } = this;
    const scored = (examples: string[]): number => index.filter(({ id }) => !examples.includes(id)).length;
    return manifest.variants.reduce(
      (sum, { examples }) => sum + (examples.length ? scored(examples) : index.length),
      0,
    );
  }

  async pending(page: number): Promise<{ samples: PendingSample[]; tally: Tallies[number] }> {
    const outcomes = (await this.run.outcomes(page).get()) ?? {};
    const open = this.slots(page, outcomes).filter(({ outcome }) => !outcome);
    const questions = open.length > 0 ? (await this.pages.forceFetch(page)).questions : [];
    const samples = open.map(({ place, round }) => {
      const { id, question: title } = this.required(questions[place.question % PAGE_SIZE]);
      const variantName = this.required(this.manifest.variants[place.variant]).name;
      return { run: this.run.name, ...place, round, id, variantName, title: title.slice(0, 100) };
    });
    return { samples, tally: this.tally(page, outcomes) };
  }

  /** An outcome has one slot, so one that is delivered twice counts once. */
  async record(ended: EndedSample[]): Promise<Tallies> {
    const pages = [...new Set(ended.map(({ ref }) => pageOf(ref.question)))];
    const write = async (page: number): Promise<[number, Tallies[number]]> => {
      const outcomes = (await this.run.outcomes(page).get()) ?? {};
      for (const { ref, outcome } of ended) {
        const key = outcomeKey(ref);
        if (pageOf(ref.question) === page && outcome.round >= (outcomes[key]?.round ?? 0)) outcomes[key] = outcome;
      }
      await this.run.outcomes(page).put(outcomes);
      return [page, this.tally(page, outcomes)];
    };
    for (const { outcome } of ended) this.window.note(outcome);
    return Object.fromEntries(await Promise.all(pages.map(write)));
  }

  async sample(ref: SampleRef): Promise<Sample> {
    const { questions, tracks } = await this.pages.forceFetch(pageOf(ref.question));
    const { label: _label, source, track, ...question } = this.required(questions[ref.question % PAGE_SIZE]);
    const { manifest, examples, control } = this;
    const captions = track === undefined ? undefined : tracks[track];
    const sample = sampleOf(manifest, ref, { question, captions, source, examples, offline: control.offline });
    return {
      ...sample,
      video: sample.source && (await getRecord<ProbedVideo>(this.run.store, probeKey(sample.source))),
    };
  }

  private slots(
    page: number,
    outcomes: OutcomePage,
  ): { place: { question: number; variant: number }; outcome?: Outcome; round: number }[] {
    return this.index.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).flatMap(({ id }, offset) =>
      this.manifest.variants.flatMap(({ examples }, variant) => {
        const place = { question: page * PAGE_SIZE + offset, variant };
        return examples.includes(id) ? [] : [{ place, ...outcomeIn(outcomes, place, this.control) }];
      }),
    );
  }

  private tally(page: number, outcomes: OutcomePage): Tallies[number] {
    const tally: Tallies[number] = [0, 0, 0, 0];
    for (const { place, outcome } of this.slots(page, outcomes)) {
      if (!outcome) continue;
      const label = this.index[place.question]?.label ?? null;
      tally[outcome.state === 'answered' ? 0 : 1]++;
      if (label !== null) tally[2]++;
      if (label !== null && outcome.prediction === label) tally[3]++;
    }
    return tally;
  }

  private required<T>(record: T | undefined): T {
    if (record === undefined) throw new RunPaused(recordsDamaged(this.run.store.location));
    return record;
  }
}
