import * as Plot from '@observablehq/plot';
import { percent } from '../figures';
import type { Overview } from '../page-data';
import type { SweepPlot, SweepPoint } from '../sweep-plots';
import { ACCURACY_AXIS, chart, legend } from './chart';
import { type Child, card, element, note } from './element';

const COLOURS = ['#3b6fe0', '#e07b1a', '#1f9d6b', '#c2469b', '#8a63d2', '#1aa3b8', '#b59a00', '#8c6d5a'];
/** Pixels between the series at one value, so that their intervals do not hide each other. */
const SERIES_GAP = 8;

export function sweepsView({ sweepPlots }: Overview): Child {
  return [
    element('div.pairs', {}, sweepPlots.map(sweepCard)),
    note('Bars are 95% intervals. They overlap even where a paired test finds a difference: use "vidqa compare".'),
  ];
}

function sweepCard({ run, method, option, partial, points }: SweepPlot): HTMLElement {
  const names = [...new Set(points.map(({ series }) => series))];
  const colourOf = (index: number): string => COLOURS[index % COLOURS.length] as string;
  const isOrdered = points.every(({ value }) => typeof value === 'number');
  const x = ({ value }: SweepPoint): string => String(value);
  const title = (point: SweepPoint): string => `${option}=${point.value} ${point.series}\n${percent(point.accuracy)}%`;

  const marks = names.map((name, index) => {
    const series = points.filter((point) => point.series === name);
    const shared = { x, dx: (index - (names.length - 1) / 2) * SERIES_GAP, stroke: colourOf(index), strokeWidth: 2 };
    const y = 'accuracy';
    return [
      Plot.ruleX(series, {
        ...shared,
        y1: ({ interval }: SweepPoint) => interval.low,
        y2: ({ interval }: SweepPoint) => interval.high,
        strokeOpacity: 0.35,
      }),
      isOrdered ? Plot.line(series, { ...shared, y }) : null,
      Plot.dot(series, { ...shared, y, r: 3.5, fill: shared.stroke, title }),
    ];
  });
  return card(
    `${method}: ${option}`,
    note(`Run ${run}${partial ? ' (partial)' : ''}`),
    chart(`Accuracy by ${option}`, () => ({
      height: 300,
      x: { type: 'point', label: option, domain: [...new Set(points.map(x))] },
      y: ACCURACY_AXIS,
      marks,
    })),
    names.length > 1 && legend(names.map((name, index) => [colourOf(index), name])),
  );
}
