import { InputError } from '../core/input-error';
import { quote } from './faults';
import { LIMITS, overLimit } from './limits';
import { columnName, type Value } from './value';

/** The column that holds each row's key, in a JSON object keyed by id. */
export const KEY = '(key)';
/** The column that holds the value, where a key has a bare one: `{ "q1": 3 }`. */
export const BARE_VALUE = '(value)';

export interface Row {
  /** For messages: `val.csv, line 7`. */
  place: string;
  cell(column: string): Value | undefined;
}

/** A file of any format as rows. Columns are named as `columnName` spells them. */
export interface Table {
  file: string;
  columns: ReadonlySet<string>;
  rows: Row[];
  /** Rows that could not be read, to be listed with the other faults of the file. */
  faults: string[];
}

/** Tells the names of the columns from a title above them, or from the ids of a keyed object. */
export type IsHeader = (names: string[]) => boolean;

/** Each column's position, by its name. Columns without a name are left out. */
export function positionsOf(header: Iterable<string>, place: string): Map<string, number> {
  const positions = new Map<string, number>();
  let position = 0;
  for (const written of header) {
    if (position >= LIMITS.columns) throw new InputError(overLimit(place, LIMITS.columns, 'columns', 'Remove some.'));
    const name = columnName(written);
    if (positions.has(name)) throw new InputError(`${place}: two columns are named ${quote(name)}. Rename one.`);
    if (name) positions.set(name, position);
    position++;
  }
  return positions;
}

export function rowOf(place: string, positions: ReadonlyMap<string, number>, cells: readonly Value[]): Row {
  return { place, cell: (column) => cells[positions.get(column) ?? -1] };
}

export function checkRowCount(count: number, file: string): void {
  if (count > LIMITS.rows) throw new InputError(overLimit(file, LIMITS.rows, 'rows', 'Split the file.'));
}
