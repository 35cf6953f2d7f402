import { InputError } from '../core/input-error';
import { quote } from './faults';
import { LIMITS, overLimit } from './limits';
import type { JsonRoot } from './parse-json';
import { BARE_VALUE, checkRowCount, type IsHeader, KEY, positionsOf, rowOf, type Table } from './table';
import { columnName, type Value } from './value';

/** Keys under which tools put their rows, beside settings and totals. */
const WRAPPERS = ['data', 'questions', 'predictions', 'results', 'answers', 'annotations'];

interface Entry {
  place: string;
  value: Value;
  key?: string;
}

export function jsonTable(roots: JsonRoot[], file: string, isHeader: IsHeader): Table {
  const columns = new Set<string>();
  const table: Table = { file, columns, rows: [], faults: [] };
  // Rows nearly always have the same keys, and share one index of them.
  const shapes = new Map<string, Map<string, number>>();
  let count = 0;
  for (const { place, value, key } of entriesOfFile(roots, file, isHeader)) {
    checkRowCount(++count, file);
    if (!(value instanceof Map) && key === undefined) {
      table.faults.push(`${place}: not an object. Write each row as {"id": ..., ...}.`);
      continue;
    }
    const fields = value instanceof Map ? value : new Map([[BARE_VALUE, value]]);
    const names = [KEY, ...fields.keys()];
    const shape = names.join('\0');
    const positions = shapes.get(shape) ?? positionsOf(names, place);
    shapes.set(shape, positions);
    for (const name of positions.keys()) if (name !== KEY || key !== undefined) columns.add(name);
    if (columns.size > LIMITS.columns) throw new InputError(overLimit(file, LIMITS.columns, 'columns', 'Remove some.'));
    table.rows.push(rowOf(place, positions, [key ?? null, ...fields.values()]));
  }
  return table;
}

function entriesOfFile(roots: JsonRoot[], file: string, isHeader: IsHeader): Iterable<Entry> {
  const [only] = roots;
  if (only && roots.length === 1) return entriesOf(only.value, file, isHeader);
  return roots.map(({ value, line }) => ({ place: `${file}, line ${line}`, value }));
}

function* entriesOf(root: Value, file: string, isHeader: IsHeader): Generator<Entry> {
  if (Array.isArray(root)) {
    for (const [index, value] of root.entries()) yield { place: `${file}, row ${index + 1}`, value };
    return;
  }
  if (!(root instanceof Map)) throw new InputError(`${file} holds one bare value. Write a list of rows.`);
  const wrapped = WRAPPERS.map((name) => root.get(name)).find(isContainer);
  if (isHeader([...root.keys()].map(columnName))) {
    if ([...root.values()].every(isContainer)) {
      throw new InputError(`${file} is stored by column. Write it by row (in pandas, orient="records").`);
    }
    yield { place: `${file}, row 1`, value: root };
  } else if (wrapped) {
    yield* entriesOf(wrapped, file, isHeader);
  } else {
    for (const [key, value] of root) {
      const place = `${file}, entry ${quote(key)}`;
      // STAR's submission has a list of rows under each type.
      const isGroup = Array.isArray(value) && value.every((row) => row instanceof Map);
      if (isGroup) yield* entriesOf(value, place, isHeader);
      else yield { place, value, key };
    }
  }
}

function isContainer(value: Value | undefined): boolean {
  return Array.isArray(value) || value instanceof Map;
}
