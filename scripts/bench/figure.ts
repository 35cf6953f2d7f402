import type { Bench } from './bench';

export interface Figure {
  name: string;
  /** Null where it could not be measured here; the note says why. */
  value: number | null;
  unit: '' | '%' | 'x' | 's' | '/s' | 'MB';
  atLeast?: number;
  atMost?: number;
  note?: string;
}

/** Yields its figures as it measures them, and throws where the work was not what it should be. */
export type Part = (bench: Bench) => AsyncGenerator<Figure>;

export interface JudgedFigure extends Figure {
  /** The value over the target. */
  ratio?: number;
  met?: boolean;
}

export function judge(figure: Figure): JudgedFigure {
  const { value, atLeast, atMost } = figure;
  const target = atLeast ?? atMost;
  if (value === null || target === undefined) return figure;
  return { ...figure, ratio: value / target, met: atLeast === undefined ? value <= target : value >= target };
}

export const rounded = (value: number): string =>
  value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

export function figureLine({ name, value, unit, atLeast, atMost, ratio, met, note }: JudgedFigure): string {
  const text = (amount: number): string => `${rounded(amount)}${/^(s|MB)$/.test(unit) ? ' ' : ''}${unit}`;
  const target = `target ${text(atLeast ?? atMost ?? 0)} or ${atLeast === undefined ? 'less' : 'more'}`;
  const verdict = ratio === undefined ? '' : `${target}, ratio ${rounded(ratio)}: ${met ? 'met' : 'MISSED'}`;
  const shown = value === null ? 'skipped' : text(value);
  return [`  ${name.padEnd(60)}${shown.padStart(11)}`, verdict, note && `(${note})`].filter(Boolean).join('  ');
}
