// How the tables and the page write numbers. The locale is fixed, so that a table is the same on every machine.
import { type Figure, figureWriters } from '../core/figures';

export const NO_FIGURE = '–';

function writer(options: Intl.NumberFormatOptions): (value: Figure) => string {
  const { format } = new Intl.NumberFormat('en-US', options);
  return (value) => (value == null ? NO_FIGURE : format(value));
}

export const decimal = writer({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
/** One decimal, or three digits of a small number. */
export const significant = writer({
  maximumFractionDigits: 1,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});
const cents = writer({ minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const { whole, percent, dollars } = figureWriters({
  missing: NO_FIGURE,
  unknownPrice: 'unknown',
  points: decimal,
  amount: (value) => (value > 0 && value < 0.1 ? significant(value) : cents(value)),
});

/** `m:ss`, with tenths where there are any. */
export function timeOf(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  const rest = (tenths % 600) / 10;
  return `${Math.floor(tenths / 600)}:${rest < 10 ? '0' : ''}${rest}`;
}
