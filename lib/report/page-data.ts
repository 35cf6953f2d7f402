import type { Evidence } from '../core/evidence';
import type { Failure } from '../core/failure';
import type { LabelledQuestion, Span } from '../core/question';
import type { CostPlot } from './cost-plots';
import type { SweepPlot } from './sweep-plots';
import type { Table } from './tables/table';

export const DATA_ELEMENT = 'report-data';
/** A page opened from a file may not fetch, so a file of evidence is a script that calls this global function. */
export const EVIDENCE_CALLBACK = 'vidqaEvidence';

export type Verdict = 'right' | 'wrong' | 'failed' | 'unlabelled' | 'pending';

export interface ListedAnswer {
  /** An index into `systems`. */
  system: number;
  verdict: Verdict;
  prediction: number | null;
  /** An index into `evidenceFiles`, and the key in that file. Absent while the question is pending. */
  evidence?: [file: number, key: number];
  hasClips?: true;
}

export interface ListedQuestion extends LabelledQuestion {
  answers: ListedAnswer[];
}

/** What the page loads only when a question is opened. `frame` and `clips` are names in the side folder. */
export interface AnswerEvidence extends Evidence {
  failure?: Failure;
  span?: Span;
  /** The spans that the evidence file gives as the truth. */
  annotated?: readonly Span[];
  frame?: string;
  /** One per event; null where it was not cut. */
  clips?: (string | null)[];
}

export interface Overview {
  warnings: string[];
  results: Table[];
  /** One list per system. */
  details: Table[][];
  otherPublished: Table[];
  costPlots: CostPlot[];
  sweepPlots: SweepPlot[];
}

export interface PageData {
  title: string;
  systems: { name: string; model: string; departures: string[] }[];
  /** Absent on the page of one question. */
  overview?: Overview;
  questions: ListedQuestion[];
  /** The side folder's address, relative to the page. */
  folder: string;
  evidenceFiles: string[];
}
