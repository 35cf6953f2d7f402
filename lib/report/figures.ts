/** How the tables and the page write numbers. The locale is fixed, so that a table is the same on every machine. */
type Figure = number | null | undefined;

export const NO_FIGURE = '–';

function writer(options: Intl.NumberFormatOptions, scale = 1): (value: Figure) => string {
  const { format } = new Intl.NumberFormat('en-US', options);
  return (value) => (value === null || value === undefined ? NO_FIGURE : format(value * scale));
}

const ONE_DECIMAL = { minimumFractionDigits: 1, maximumFractionDigits: 1 };

export const whole = writer({ maximumFractionDigits: 0 });
export const decimal = writer(ONE_DECIMAL);
/** One decimal, or three digits of a small number. */
export const significant = writer({
  maximumFractionDigits: 1,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});
/** A fraction in points, without the sign. */
export const percent = writer(ONE_DECIMAL, 100);

const cents = writer({ minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function dollars(value: Figure): string {
  if (value === null || value === undefined) return 'unknown';
  return `$${value > 0 && value < 0.1 ? significant(value) : cents(value)}`;
}

/** `m:ss`, with tenths where there are any. */
export function timeOf(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  const rest = (tenths % 600) / 10;
  return `${Math.floor(tenths / 600)}:${rest < 10 ? '0' : ''}${rest}`;
}
