import { posix } from 'node:path';
import { InputError } from '../core/input-error';
import type { Question } from '../core/question';
import { choicesOf } from './choices-of';
import type { Columns } from './choose-columns';
import { Faults, quote } from './faults';
import type { Layout } from './layouts';
import { LIMITS, overLimit } from './limits';
import type { Row } from './table';
import { isBlank, numberIn, tidy } from './value';

const EXPONENT = /^\d([.,]\d+)?E\+\d\d$/i;
const THOUSANDS = /^\d{1,3}([\s.,']\d{3})+$/;

/** `index` is the row's position, which is its id where the file has none. */
export function questionOf(row: Row, index: number, columns: Columns, layout: Layout): Question {
  const text = columns.question.map((column) => textIn(row, column)).join(' ');
  if (!text.trim()) throw new InputError(`${row.place}: no question. Fill it in, or remove a row of totals or notes.`);

  const faults = new Faults();
  const name = (field: 'id' | 'video'): string[] => columns[field].map((column) => nameIn(row, column, layout));
  const cells = columns.choices.map((column) => row.cell(column));
  const names = faults.attempt(() => ({ id: name('id').join('_') || String(index), video: joinPath(name('video')) }));
  const wording = faults.attempt(() => choicesOf(text, cells, row.place, layout.padding));
  const span = faults.attempt(() => spanIn(row, columns));
  const type =
    faults.attempt(() => columns.type.map((column) => shortTextIn(row, column)).join('_')) ||
    layout.typeInId?.exec(names?.id ?? '')?.[0];
  faults.throwIfAny();
  return { ...names, ...wording, ...(type && { type }), ...span } as Question;
}

export function textIn(row: Row, column: string): string {
  const cell = row.cell(column) ?? '';
  if (typeof cell === 'string') return tidy(cell);
  throw new InputError(`${row.place}: ${quote(column)} holds a list or an object. Give one text or number.`);
}

function shortTextIn(row: Row, column: string): string {
  const text = textIn(row, column);
  if (Buffer.byteLength(text) <= LIMITS.nameBytes) return text;
  throw new InputError(overLimit(row.place, LIMITS.nameBytes, `bytes in ${quote(column)}`, 'Shorten it.'));
}

function nameIn(row: Row, column: string, layout: Layout): string {
  const name = shortTextIn(row, column);
  if (!name) throw new InputError(`${row.place}: ${quote(column)} is empty. Fill it in, or remove the row.`);
  // In a user's own data, 1.234 may be a real id. In a benchmark, it is a number that a spreadsheet has reformatted.
  if (EXPONENT.test(name) || (layout.benchmark !== 'custom' && THOUSANDS.test(name))) {
    throw new InputError(
      `${row.place}: ${quote(column)} is ${name}: a spreadsheet has taken it for a number and rewritten it. ` +
        'Use the original file, or import the column as text.',
    );
  }
  // pandas writes 12 as 12.0 when its column has an empty cell. No benchmark's id ends in .0, so that is undone.
  return layout.benchmark === 'custom' ? name : name.replace(/^(\d+)\.0+$/, '$1');
}

function joinPath(parts: string[]): string {
  return parts.length > 1 ? posix.join(...parts) : parts.join('');
}

function spanIn(row: Row, columns: Columns): Pick<Question, 'start' | 'end'> {
  const span: Pick<Question, 'start' | 'end'> = {};
  for (const field of ['start', 'end'] as const) {
    const [column] = columns[field];
    if (column === undefined || isBlank(row.cell(column))) continue;
    const seconds = numberIn(row.cell(column));
    if (seconds === undefined || seconds < 0) {
      const written = quote(textIn(row, column));
      throw new InputError(`${row.place}: ${field} is ${written}. Give seconds, such as 12.5, or leave it empty.`);
    }
    span[field] = seconds;
  }
  if (span.end !== undefined && span.end <= (span.start ?? 0)) {
    throw new InputError(`${row.place}: end (${span.end}) is not after start (${span.start ?? 0}). Correct them.`);
  }
  return span;
}
