import type { CaptionTrack } from '../../core/caption-track';
import type { Control, Pause } from '../../core/control';
import { InputError } from '../../core/input-error';
import type { IndexedQuestion, Manifest } from '../../core/manifest';
import type { Detail, Outcome, Spending } from '../../core/outcome';
import type { LabelledQuestion } from '../../core/question';
import type { SampleRef } from '../../core/sample';
import type { SolvedExample } from '../../core/tools';
import type { VideoSource } from '../../core/video';
import { getRecord, getRecords, putRecord, recordNames } from '../records';
import type { Store } from '../store';

/** Questions, and their outcomes, are kept in pages: few enough to read a whole run quickly, small enough to rewrite. */
export const PAGE_SIZE = 64;

export interface QuestionPage {
  questions: (LabelledQuestion & { source?: VideoSource /** An index into `tracks`. */; track?: number })[];
  tracks: CaptionTrack[];
}

/** Keyed by `outcomeKey`. A slot that `retry` has emptied keeps only its next round. */
export type OutcomePage = Record<string, Outcome | { state: 'pending'; round: number }>;

export interface Meter {
  spending: Spending[];
  /** What the priced calls cost. */
  dollars: number;
  /** How far `dollars` may go before this worker asks again. */
  claim: number;
  /** It has steps of the run, and so wants a part of what is left of the budget. */
  busy: boolean;
}

type SamplePlace = Pick<SampleRef, 'question' | 'variant'>;

export const pageOf = (question: number): number => Math.floor(question / PAGE_SIZE);
export const outcomeKey = ({ question, variant }: SamplePlace): string => `${question}/${variant}`;

interface Slot<T> {
  get(): Promise<T | undefined>;
  put(value: T, options?: { sync: boolean }): Promise<void>;
}

/** A name goes into paths, workflow ids and commands as it is. */
export function checkRunName(name: string): void {
  if (/^\w[\w.+=-]{0,119}$/.test(name)) return;
  throw new InputError(
    `${JSON.stringify(name)} cannot name a run. Start with a letter or digit, and use up to 120 of those and _ . + = -`,
  );
}

/** Where one run's records are in a store. */
export class RunStore {
  readonly prefix: string;
  readonly manifest: Slot<Manifest>;
  readonly control: Slot<Control>;
  readonly index: Slot<IndexedQuestion[]>;
  readonly examples: Slot<SolvedExample[]>;

  constructor(
    readonly store: Store,
    readonly name: string,
  ) {
    checkRunName(name);
    this.prefix = `runs/${name}`;
    this.manifest = this.slot('manifest');
    this.control = this.slot('control');
    this.index = this.slot('index');
    this.examples = this.slot('examples');
  }

  static names(store: Store): Promise<string[]> {
    return store.list('runs');
  }

  questions(page: number): Slot<QuestionPage> {
    return this.slot(`questions/${page}`);
  }

  outcomes(page: number): Slot<OutcomePage> {
    return this.slot(`outcomes/${page}`);
  }

  async outcomePages(): Promise<number[]> {
    return recordNames(await this.store.list(`${this.prefix}/outcomes`)).map(Number);
  }

  detail({ question, variant }: SamplePlace): Slot<Detail> {
    return this.slot(`details/${variant}/${question}`);
  }

  /** Anyone may pause. A record per epoch keeps a late writer from pausing a run that has been resumed since. */
  pause(epoch: number): Slot<Pause> {
    return this.slot(`pauses/${epoch}`, { reason: 'It was paused, and the record of the reason is damaged.' });
  }

  meter(worker: string): Slot<Meter> {
    return this.slot(`meters/${worker}`);
  }

  meters(): Promise<Map<string, Meter>> {
    return getRecords(this.store, `${this.prefix}/meters`);
  }

  private slot<T>(path: string, ifDamaged?: T): Slot<T> {
    const key = `${this.prefix}/${path}`;
    return {
      get: () => getRecord(this.store, key, ifDamaged),
      put: (value, options) => putRecord(this.store, key, value, options),
    };
  }
}
