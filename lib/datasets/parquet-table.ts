import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { messageOf } from '../core/failure';
import { InputError } from '../core/input-error';
import { LIMITS, overLimit } from './limits';
import { checkRowCount, positionsOf, rowOf, type Table } from './table';
import type { Value } from './value';

export async function parquetTable(bytes: Buffer, file: string): Promise<Table> {
  const records = await readRecords(new Uint8Array(bytes).buffer, file).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} is a damaged Parquet file (${messageOf(error)}). Download or write it again.`);
  });
  // A dictionary lets a small file repeat one long text in every row.
  let length = 0;
  const toValue = (cell: unknown): Value => {
    if (cell == null || Number.isNaN(cell) || cell instanceof Uint8Array) return null;
    if (Array.isArray(cell)) return cell.map(toValue);
    if (typeof cell === 'object') return new Map(Object.entries(cell).map(([key, part]) => [key, toValue(part)]));
    length += String(cell).length;
    checkUnpackedSize(length, file);
    return String(cell);
  };
  const positions = positionsOf(Object.keys(records[0] ?? {}), file);
  const rows = records.map((record, index) =>
    rowOf(`${file}, row ${index + 1}`, positions, Object.values(record).map(toValue)),
  );
  return { file, columns: new Set(positions.keys()), rows, faults: [] };
}

async function readRecords(buffer: ArrayBuffer, file: string): Promise<Record<string, unknown>[]> {
  const metadata = parquetMetadata(buffer);
  checkRowCount(Number(metadata.num_rows), file);
  const chunks = metadata.row_groups.flatMap((group) => group.columns.map((column) => column.meta_data));
  const total = (size: 'num_values' | 'total_uncompressed_size'): number =>
    chunks.reduce((sum, chunk) => sum + Number(chunk?.[size] ?? 0), 0);
  checkUnpackedSize(total('total_uncompressed_size'), file);
  if (total('num_values') > LIMITS.values) {
    throw new InputError(overLimit(file, LIMITS.values, 'values', 'Split the file.'));
  }
  return parquetReadObjects({ file: buffer, metadata, compressors });
}

function checkUnpackedSize(bytes: number, file: string): void {
  if (bytes > LIMITS.fileBytes) {
    throw new InputError(overLimit(file, LIMITS.fileBytes, 'bytes when unpacked', 'Split the file.'));
  }
}
