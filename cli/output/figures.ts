import type { Interval } from '../../api/status';

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

export const percent = (fraction: number | null | undefined): string =>
  fraction == null ? '-' : (100 * fraction).toFixed(2);

export const intervalText = (interval: Interval | null): string =>
  interval ? `${percent(interval.low)} to ${percent(interval.high)}` : '-';

export function dollars(amount: number | null): string {
  return amount === null ? 'price unknown' : `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`;
}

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
