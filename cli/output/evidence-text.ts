import { choiceScoreLines, type Evidence } from '../../lib/core/evidence';
import type { Span } from '../../lib/core/question';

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
