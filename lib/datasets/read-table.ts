import { InputError } from '../core/input-error';
import { csvTable } from './csv-table';
import { jsonTable } from './json-table';
import { parseJson } from './parse-json';
import { decodeText, readBytes, refuseOtherFormats } from './read-file';
import type { IsHeader, Table } from './table';

/** Reads JSON, JSON Lines, CSV, TSV or Parquet. The table has at least one row. */
export async function readTable(file: string, isHeader: IsHeader): Promise<Table> {
  const table = await tableOf(await readBytes(file), file, isHeader);
  if (table.rows.length > 0) return table;
  throw new InputError(table.faults.length > 0 ? table.faults.slice(0, 3) : `${file} has no rows. Export it again.`);
}

async function tableOf(bytes: Buffer, file: string, isHeader: IsHeader): Promise<Table> {
  if (bytes.toString('latin1', 0, 4) === 'PAR1') return (await import('./parquet-table.js')).parquetTable(bytes, file);
  refuseOtherFormats(bytes, file);
  const text = decodeText(bytes, file);
  const isJson = /\.(jsonl?|ndjson)$/i.test(file) || /^\s*(\{|\[\s*\{)/.test(text);
  return isJson ? jsonTable(parseJson(text, file), file, isHeader) : csvTable(text, file, isHeader);
}
