import * as Plot from '@observablehq/plot';
import type { CostPlot, CostPoint } from '../cost-plots';
import { percent, significant } from '../figures';
import type { Overview } from '../page-data';
import { ACCURACY_AXIS, chart, legend, NARROW } from './chart';
import { type Child, card, element, note, wrappable } from './element';

/** Costs that differ by more than this factor get a logarithmic axis. */
const WIDE_RANGE = 8;

export function costView({ costPlots }: Overview): Child {
  if (costPlots.length === 0) return card('Accuracy against cost', note('No question with a label has ended yet.'));
  return costPlots.map(costCard);
}

function costCard({ title, measure, points }: CostPlot): HTMLElement {
  const keys = points.map((point, index) =>
    element(
      point.onFrontier ? 'li.frontier' : 'li',
      {},
      element(point.published ? 'span.number.published' : 'span.number', {}, String(index + 1)),
      element('span.name', {}, wrappable(point.name), element('small', {}, `model: ${point.model}`)),
      element('span.figure', {}, `${percent(point.accuracy)}%`, element('small', {}, significant(point.cost))),
    ),
  );
  const hasPublished = points.some(({ published }) => published);
  return card(
    `${title}: ${measure.toLowerCase()}`,
    element(
      'div.beside',
      {},
      element(
        'div',
        {},
        chart(`Accuracy against ${measure.toLowerCase()}`, (width) => costOptions(points, measure, width)),
        legend([
          ['dot.own', 'Measured, with its 95% interval'],
          ...(hasPublished ? [['dot.published', 'Published'] as [string, string]] : []),
          ['line.frontier', 'Pareto frontier'],
        ]),
        hasPublished && note('Published figures come from other models. Captions leave out all earlier stages.'),
      ),
      element('ol.keys', {}, keys),
    ),
  );
}

function costOptions(points: CostPoint[], measure: string, width: number): Plot.PlotOptions {
  const place = { x: 'cost', y: 'accuracy' };
  const colour = ({ published }: CostPoint): string => (published ? 'var(--muted)' : 'var(--accent)');
  const title = ({ name, model, accuracy, cost }: CostPoint): string =>
    `${name}\n${model}\n${percent(accuracy)}% at ${significant(cost)}`;
  const frontier = points.filter(({ onFrontier }) => onFrontier);
  return {
    height: width < NARROW ? 340 : 430,
    x: { label: measure, labelAnchor: 'center', inset: 22, grid: true, ...costScale(points, width) },
    y: ACCURACY_AXIS,
    marks: [
      Plot.ruleX(
        points.filter(({ interval }) => interval),
        {
          x: 'cost',
          y1: ({ interval }: CostPoint) => interval?.low,
          y2: ({ interval }: CostPoint) => interval?.high,
          stroke: 'var(--accent)',
          strokeOpacity: 0.4,
          strokeWidth: 2,
        },
      ),
      Plot.line(frontier, { ...place, stroke: 'var(--warm)', strokeWidth: 2 }),
      // Each point draws its dot and then its number, so that a dot on top also hides the number beneath it.
      ...points.toReversed().map((point) => [
        Plot.dot([point], {
          ...place,
          r: 9,
          fill: colour(point),
          stroke: point.onFrontier ? 'var(--warm)' : 'var(--card)',
          strokeWidth: point.onFrontier ? 2.5 : 1,
          title,
        }),
        Plot.text([point], {
          ...place,
          text: () => String(points.indexOf(point) + 1),
          fill: 'var(--card)',
          fontSize: 10,
          fontWeight: 700,
          pointerEvents: 'none',
        }),
      ]),
    ],
  };
}

function costScale(points: CostPoint[], width: number): Plot.ScaleOptions {
  const costs = points.map(({ cost }) => cost);
  const [least, most] = [Math.min(...costs.filter((cost) => cost > 0)), Math.max(...costs)];
  if (most <= least * WIDE_RANGE) {
    return { domain: [0, most || 1], nice: true, ticks: width < NARROW ? 3 : 6, tickFormat: significant };
  }
  const [from, to] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  const powers = Array.from({ length: to - from + 1 }, (_, step) => 10 ** (from + step));
  const steps = width < NARROW || powers.length > 5 ? powers : powers.flatMap((power) => [power, power * 3]);
  const ticks = [0, ...steps].filter((tick) => tick >= Math.min(...costs) / 3 && tick <= most * 3);
  const domain = [Math.min(...ticks, ...costs), Math.max(...ticks, most)];
  // Unlike a plain logarithm, this has a place for a cost of 0.
  return { type: 'symlog', constant: least / 3, domain, ticks, tickFormat: significant };
}
