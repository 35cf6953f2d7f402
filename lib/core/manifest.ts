import type { Options } from './method';
import type { RunModel } from './model';
import type { Benchmark } from './question';
import type { Given, Role } from './tools';

/** One method with one setting. A sweep is a run with several. */
export interface Variant {
  /** The method's name, then the options that the sweep varies: `videoevent,window=5`. */
  name: string;
  method: string;
  /** For a user's own method, the hash of its code. */
  code?: string;
  options: Options;
  prompts: Record<string, string>;
  roles: Role[];
  /** The settings with which it leaves its paper's protocol. */
  departures?: string[];
  readsCaptions: boolean;
  readsVideos: boolean;
  /** The ids of questions that it sees solved. They are neither asked nor scored. */
  examples: string[];
}

export interface RunData {
  benchmark: Benchmark;
  split: string | null;
  /** The question file's name, without its folder. */
  file: string;
  /** How many questions the run has without `--limit`. */
  size: number;
  questionsHash: string;
  captionsHash?: string;
  /** The folder or bucket of the videos. */
  videos?: string;
}

/** What a run is. It never changes. */
export interface Manifest {
  name: string;
  createdAt: string;
  vidqaVersion: string;
  data: RunData;
  variants: Variant[];
  models: Partial<Record<Role, RunModel>>;
  given: Given;
  /** The longer side of a frame, in pixels. */
  frameSize: number;
}

/** What scoring needs to know of a question. */
export interface IndexedQuestion {
  id: string;
  video: string;
  type?: string;
  label: number | null;
  choiceCount: number;
}
