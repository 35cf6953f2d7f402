import type { Control, Pause } from './control';
import type { Detail, Outcome } from './outcome';
import type { Sample, SampleRef } from './sample';

/** Search attributes of every workflow, where the cluster has them registered. */
export const RUN_ATTRIBUTE = 'VidqaRun';
export const STATE_ATTRIBUTE = 'VidqaState';
export const VARIANT_ATTRIBUTE = 'VidqaVariant';
export const SEARCH_ATTRIBUTES: readonly string[] = [RUN_ATTRIBUTE, STATE_ATTRIBUTE, VARIANT_ATTRIBUTE];

/** Makes a run workflow look at the store again. */
export const WAKE_SIGNAL = 'wake';

export interface RunInput {
  run: string;
  searchable: boolean;
}

export interface PendingSample extends SampleRef {
  id: string;
  variantName: string;
  title: string;
}

export interface EndedSample {
  ref: SampleRef;
  outcome: Outcome;
}

/** Per page of questions. */
export type Tallies = Record<number, [answered: number, failed: number, labelled: number, correct: number]>;

export interface RunProgress {
  /** Absent where the run's records cannot be read. */
  epoch?: number;
  tallies: Tallies;
  total: number;
  calls: number;
  dollars: number | null;
  window: number;
  /** Samples that were ended just now because their method had broken their workflow. Not yet recorded. */
  stuck?: EndedSample[];
  pause?: Pause;
  waiting: string[];
}

/** The light steps that workflows take on their own worker: they only read and write the store. */
export interface RunSteps {
  /** The next samples that have no outcome. `cursor` is null at the end of the run. */
  nextSamples(
    run: string,
    cursor: number,
  ): Promise<{ samples: PendingSample[]; cursor: number | null; tallies: Tallies }>;
  /** Stores outcomes, and tells how the run stands. */
  recordOutcomes(run: string, ended: EndedSample[], pause?: Pause): Promise<RunProgress>;
  loadSample(ref: SampleRef): Promise<{ sample: Sample; queues: Control['queues'] }>;
  saveDetail(ref: SampleRef, detail: Detail): Promise<void>;
}
