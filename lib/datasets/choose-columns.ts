import { InputError } from '../core/input-error';
import { Faults, quote, quoteSome } from './faults';
import { type Field, type Layout, USUAL_COLUMNS } from './layouts';
import { KEY, type Table } from './table';
import { columnName } from './value';

/** The columns that hold each field: none, one, or several that are joined or are a choice each. */
export type Columns = Record<Field, string[]>;

const FIELDS = Object.keys(USUAL_COLUMNS) as Field[];
const CHOICE_STEMS = ['option', 'choice', 'a', 'candidate', 'opt', 'answer', ''];

export function chooseColumns(table: Table, layout: Layout, stated: Record<string, string>): Columns {
  const faults = new Faults();
  const present = `Its columns are ${quoteSome(
    [...table.columns].filter((name) => name !== KEY),
    30,
  )}.`;
  const inTable = (names: string[]): boolean => names.every((name) => table.columns.has(name));
  const columns = {} as Columns;

  for (const field of Object.keys(stated).filter((name) => !FIELDS.includes(name as Field))) {
    faults.add(`--column: there is no field ${quote(field)}. The fields are ${FIELDS.join(', ')}.`);
  }
  for (const field of FIELDS) {
    const given = stated[field];
    const candidates = given === undefined ? (layout.columns?.[field] ?? USUAL_COLUMNS[field]) : [given];
    const readings = candidates.flatMap((names) => [[names], names.split(/[+,]/)]);
    columns[field] = readings.map((names) => names.map(columnName)).find(inTable) ?? [];
    if (columns[field].length > 0) continue;
    if (given !== undefined) {
      faults.add(`${table.file} has no column ${quote(given)}, which --column gives for ${field}. ${present}`);
    } else if (field === 'video' || field === 'question') {
      faults.add(`${table.file} has no ${field} column. Name it with --column ${field}=NAME. ${present}`);
    } else if (field === 'choices') columns.choices = faults.attempt(() => choiceSeries(table)) ?? [];
  }
  faults.throwIfAny();
  return columns;
}

/** Columns such as `a0, a1, ...`, `option 1, option 2, ...` or `A, B, ...`, in order. */
function choiceSeries({ columns, file }: Table): string[] {
  const series = CHOICE_STEMS.flatMap((stem) => [stem, `${stem}_`]).flatMap((stem) => {
    const ends = [...columns].filter((name) => name.startsWith(stem)).map((name) => name.slice(stem.length));
    const numbers = ends.filter((end) => /^\d+$/.test(end)).sort((a, b) => Number(a) - Number(b));
    // A lone `x` or `y` is a column of its own, not the 24th choice.
    const letters = ends.filter((end) => /^[a-z]$/.test(end) && (end < 'i' || ends.includes(letterBefore(end, 3))));
    return [numbers, letters.sort()].map((found) => ({ stem, found }));
  });
  const { stem = '', found = [] } = series.find(({ found }) => found.length >= 2) ?? {};
  const ranks = found.map((end) => (/\d/.test(end) ? Number(end) : end.charCodeAt(0) - 97));
  const first = found[0] === '1' || found[0] === '01' ? 1 : 0;
  const names = found.map((end) => stem + end);
  if (ranks.every((rank, index) => rank === first + index)) return names;
  throw new InputError(
    `${file}: a choice column is missing among ${quoteSome(names, 30)}. ` +
      'Add it, or list the columns with --column choices=NAME,NAME.',
  );
}

function letterBefore(letter: string, distance: number): string {
  return String.fromCharCode(letter.charCodeAt(0) - distance);
}
