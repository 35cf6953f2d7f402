import { letterOf, type Span } from './question';

/** Why a method answered as it did, for `ask`, `show` and the report. Every part is optional. */
export interface Evidence {
  explanation?: string;
  /** One value per choice in each list, where the answer was not written out. Higher is better. */
  choiceScores?: { letter?: number[]; similarity?: number[] };
  /** The captions that the final prompt held. */
  captions?: (Span & { text: string })[];
  /** One entry per clip in each list; null where a clip has no value. */
  relevance?: { clips: Span[]; raw: (number | null)[]; smoothed: (number | null)[]; threshold: number };
  events?: Span[];
  background?: { time: number; description: string };
  /** One row of `scores` per time and one column per label; null where a frame abstained. */
  frameScores?: { times: number[]; labels: string[]; scores: (number[] | null)[]; pooled: number[] };
}

/** A line for each way in which the choices were scored. */
export function choiceScoreLines(choiceScores: Evidence['choiceScores'] = {}): string[] {
  return Object.entries(choiceScores).flatMap(([by, scores]) => {
    const listed = scores?.map((score, choice) => `${letterOf(choice)} ${score.toFixed(2)}`);
    return listed ? `Scores by ${by}: ${listed.join(', ')}` : [];
  });
}

const seconds = (time: number): string => String(Math.round(time * 10) / 10);
const spanText = ({ start, end }: Span): string =>
  start === end ? `${seconds(start)} s` : `${seconds(start)}-${seconds(end)} s`;

export function evidenceLines(evidence: Evidence): string[] {
  const { explanation, choiceScores, events, captions = [], background, frameScores } = evidence;
  const pooled = frameScores?.labels.map((label, index) => `${label} ${frameScores.pooled[index]?.toFixed(3) ?? '-'}`);
  return [
    explanation && `Explanation: ${explanation}`,
    ...choiceScoreLines(choiceScores),
    events && `Events: ${events.map(spanText).join(', ')}`,
    ...captions.map((caption) => `  ${spanText(caption)}: ${caption.text}`),
    background && `Background, at ${seconds(background.time)} s: ${background.description.replace(/\s+/g, ' ')}`,
    pooled && `Pooled scores: ${pooled.join(', ')}`,
  ].filter((line): line is string => Boolean(line));
}
