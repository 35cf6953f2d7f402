import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../core/input-error';
import { quote } from './faults';
import { LIMITS, overLimit } from './limits';
import { checkRowCount, type IsHeader, positionsOf, rowOf, type Table } from './table';
import { columnName, isBlank } from './value';

const DELIMITERS = [',', '\t', ';', '|'];
/** The header is looked for this far into the file, below any titles. */
const HEAD_LENGTH = 100_000;
const LONGEST_ROW = 10 * LIMITS.questionBytes;
const QUOTING = 'Put a cell that holds a separator, a quote or a line break in double quotes, and double its own.';

export function csvTable(written: string, file: string, isHeader: IsHeader): Table {
  const { delimiter, linesAbove, offset } = findHeader(written, file, isHeader);
  checkCellCount(written, delimiter, file);
  const text = written.slice(offset).replace(/\r\n?/g, '\n');
  const table: Table = { file, columns: new Set(), rows: [], faults: [] };
  let positions: Map<string, number> | undefined;
  let width = 0;
  let lastLine = linesAbove;

  const addRow = (cells: string[], endLine: number): void => {
    lastLine = linesAbove + endLine;
    const place = `${file}, line ${lastLine - cells.join('').split('\n').length + 1}`;
    if (!positions) {
      positions = positionsOf(cells, place);
      width = Math.max(...positions.values()) + 1;
      table.columns = new Set(positions.keys());
    } else if (cells.length < width || !cells.slice(width).every(isBlank)) {
      table.faults.push(
        `${place}: ${cells.length} cells where the header has ${width}, starting with ${quote(cells[0] ?? '')}. ` +
          `Remove the line if it is not a row. ${QUOTING}`,
      );
    } else table.rows.push(rowOf(place, positions, cells));
    checkRowCount(table.rows.length + table.faults.length, file);
  };

  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      max_record_size: LONGEST_ROW,
      on_record: (cells: string[], { lines }) => void addRow(cells, lines),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const place = `${file}, after line ${lastLine}`;
    throw new InputError(
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? overLimit(place, LONGEST_ROW, 'bytes in a row', 'Shorten it, or close its open quote.')
        : `${place}: a quote is not closed, or text follows it. ${QUOTING}`,
    );
  }
  return table;
}

/** The first line that names the wanted columns; failing that the widest, so that the message can list its names. */
function findHeader(
  text: string,
  file: string,
  isHeader: IsHeader,
): { delimiter: string; linesAbove: number; offset: number } {
  let widest = { delimiter: ',', linesAbove: 0, offset: 0, width: 0 };
  let linesAbove = 0;
  for (const { 1: line = '', index: offset } of text.slice(0, HEAD_LENGTH).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    for (const delimiter of DELIMITERS) {
      const names = line.split(delimiter).map((name) => columnName(name.replaceAll('"', '')));
      if (names.length > 1 && isHeader(names)) return { delimiter, linesAbove, offset };
      const width = names.filter(Boolean).length;
      if (width > 0 && widest.width < 3 && width > widest.width) widest = { delimiter, linesAbove, offset, width };
    }
    linesAbove++;
  }
  if (widest.width === 0) throw new InputError(`${file} is empty. Export or download it again.`);
  return widest;
}

/** Before parsing, because the parser holds a whole row and cannot stop inside one. */
function checkCellCount(text: string, delimiter: string, file: string): void {
  let count = 0;
  for (const separator of [delimiter, '\n', '\r']) {
    for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + 1)) {
      if (++count > LIMITS.values) throw new InputError(overLimit(file, LIMITS.values, 'values', 'Split the file.'));
    }
  }
}
