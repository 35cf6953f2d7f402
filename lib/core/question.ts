/** A stretch of a video, in seconds from its start. `start === end` is one instant. */
export interface Span {
  start: number;
  end: number;
}

/** What a method sees of a question: never its label. */
export interface Question {
  id: string;
  video: string;
  question: string;
  choices: string[];
  type?: string;
  /** The part of the video that the question is about; absent means the whole video. */
  start?: number;
  end?: number;
}

export interface LabelledQuestion extends Question {
  /** The 0-based index of the right choice, or null where it is not public. */
  label: number | null;
}

export type Benchmark =
  'egoschema' | 'nextqa' | 'intentqa' | 'star' | 'videomme' | 'mvbench' | 'longvideobench' | 'mlvu' | 'custom';

export const MIN_CHOICES = 2;
/** One letter stays free for methods that add a choice of their own. */
export const MAX_CHOICES = 25;

export function letterOf(index: number): string {
  return String.fromCharCode(65 + index);
}

export function middleOf(span: Span): number {
  return (span.start + span.end) / 2;
}
