/** A number to show, which may be missing. */
export type Figure = number | null | undefined;

/** What differs between the terminal and the report. */
export interface FigureStyle {
  /** The text for a missing figure, and for a missing price. */
  missing: string;
  unknownPrice: string;
  /** Write percentage points, and an amount of dollars, at the precision that the reader needs. */
  points(value: number): string;
  amount(value: number): string;
}

type Writer = (value: Figure) => string;

/** Writers of counts, of fractions as percentages (without the % sign), and of dollars. The locale is fixed. */
export function figureWriters(style: FigureStyle): Record<'whole' | 'percent' | 'dollars', Writer> {
  return {
    whole: (value) => (value == null ? style.missing : Math.round(value).toLocaleString('en-US')),
    percent: (fraction) => (fraction == null ? style.missing : style.points(100 * fraction)),
    dollars: (value) => (value == null ? style.unknownPrice : `$${style.amount(value)}`),
  };
}
