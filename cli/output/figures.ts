import type { Interval } from '../../api/status';
import { figureWriters } from '../../lib/core/figures';

export const { whole, percent, dollars } = figureWriters({
  missing: '-',
  unknownPrice: 'price unknown',
  points: (value) => value.toFixed(2),
  amount: (value) => value.toFixed(value > 0 && value < 1 ? 4 : 2),
});

export const intervalText = (interval: Interval | null): string =>
  interval ? `${percent(interval.low)} to ${percent(interval.high)}` : '-';

export function duration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Columns of text: the first `left` are set to the left, and the others to the right. */
export function columns(rows: string[][], left = 1): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    cell[column < left ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
