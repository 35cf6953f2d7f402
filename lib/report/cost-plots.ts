import type { Interval } from '../results/scoring/intervals';
import type { Entry, ResultGroup } from './tables/result-groups';

export interface CostPoint {
  name: string;
  model: string;
  cost: number;
  accuracy: number;
  interval?: Interval;
  published: boolean;
  onFrontier: boolean;
}

export interface CostPlot {
  title: string;
  measure: string;
  /** Cheapest first. */
  points: CostPoint[];
}

const MEASURES: Record<string, (entry: Entry) => number | undefined> = {
  'Captions in the final prompt': ({ captions }) => captions,
  'Tokens per question': ({ system }) => system?.tokens,
  'Dollars per question': ({ system }) => system?.dollars,
};

/** A plot for each measure of cost that some system with an accuracy has. */
export function costPlots({ title, sections }: ResultGroup): CostPlot[] {
  const entries = sections.flatMap((section) => section.entries);
  return Object.entries(MEASURES).flatMap(([measure, costOf]) => {
    const placed = entries
      .flatMap((entry) => {
        const [cost, { accuracy }] = [costOf(entry), entry];
        return cost === undefined || accuracy === undefined ? [] : [{ ...entry, cost, accuracy }];
      })
      .sort((a, b) => a.cost - b.cost || b.accuracy - a.accuracy);
    // A lucky handful of questions must not push a whole split's figure off the frontier.
    const complete = placed.filter(({ system }) => !system?.partial);
    const frontier = paretoFrontier(complete.length > 0 ? complete : placed);
    const points = placed.map((point): CostPoint => {
      const { name, model, cost, accuracy, interval, system } = point;
      return { name, model, cost, accuracy, interval, published: !system, onFrontier: frontier.includes(point) };
    });
    return points.length > 0 ? [{ title, measure, points }] : [];
  });
}

/** The points that no other beats on cost or accuracy while being as good on the other. */
function paretoFrontier<T extends { cost: number; accuracy: number }>(points: readonly T[]): T[] {
  const asGood = (a: T, b: T): boolean => a.cost <= b.cost && a.accuracy >= b.accuracy;
  return points.filter((point) => !points.some((other) => asGood(other, point) && !asGood(point, other)));
}
