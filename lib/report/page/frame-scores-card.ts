import * as Plot from '@observablehq/plot';
import { letterOf } from '../../core/question';
import { significant, timeOf } from '../figures';
import type { AnswerEvidence } from '../page-data';
import { chart } from './chart';
import { card, element, note } from './element';

type FrameScores = NonNullable<AnswerEvidence['frameScores']>;
type Cell = { frame: number; letter: string; score: number };

const ROW_HEIGHT = 30;

export function frameScoresCard({ times, labels, scores, pooled }: FrameScores): HTMLElement {
  const cells = scores.flatMap((row, frame) =>
    (row ?? []).map((score, choice): Cell => ({ frame, letter: letterOf(choice), score })),
  );
  const [lowest, highest] = [Math.min, Math.max].map((pick) => pick(...cells.map(({ score }) => score)));
  const timeAt = (frame: number): string => timeOf(times[frame] ?? 0);
  const frames = times.map((_, frame) => frame);

  const best = Math.max(...pooled);
  const keys = labels.map((label, choice) =>
    element(
      pooled[choice] === best ? 'li.unlabelled' : 'li',
      {},
      element('b', {}, letterOf(choice)),
      element('span.name', {}, label),
      element('em', {}, significant(pooled[choice])),
    ),
  );
  return card(
    'Scores by frame and choice',
    chart('Scores by frame and choice', (width) => ({
      height: labels.length * ROW_HEIGHT + 46,
      marginTop: 4,
      marginLeft: 24,
      x: {
        label: 'Time of the frame',
        domain: frames,
        padding: 0,
        round: false,
        tickFormat: timeAt,
        ticks: frames.filter((frame) => frame % Math.ceil((frames.length * 80) / width) === 0),
      },
      y: { label: null, domain: labels.map((_, choice) => letterOf(choice)), tickSize: 0, padding: 0.08 },
      opacity: { domain: [lowest, highest], range: [0.06, 1] },
      marks: [
        Plot.cell(cells, {
          x: 'frame',
          y: 'letter',
          fill: 'var(--accent)',
          fillOpacity: 'score',
          shapeRendering: 'crispEdges',
          title: ({ frame, letter, score }: Cell) => `${letter} at ${timeAt(frame)}: ${significant(score)}`,
        }),
      ],
    })),
    note(
      `The faintest cell is ${significant(lowest)} and the strongest is ${significant(highest)}.` +
        (scores.includes(null) ? ' An empty column is a frame that abstained.' : ''),
    ),
    element('h3', {}, 'Pooled over the frames'),
    element('ol.choices', {}, keys),
  );
}
