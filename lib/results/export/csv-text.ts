import { stringify } from 'csv-stringify/sync';

/** An id that starts like a formula but is harmless: without brackets, operators, `!` or `|`, it can call nothing. */
const PLAIN_ID = /^[-@][\w.-]*$/;
const ID_COLUMNS = new Set<unknown>(['id', 'video', 'q_uid']);

/** CSV in which a formula stays text, behind a `'`. Ids such as `-abc` and `@x` stay exact, so that they still join. */
export function csvText(rows: object[], columns: string[]): string {
  return stringify(rows, {
    header: true,
    columns,
    cast: {
      boolean: String,
      string: (value, { column }) => ({ value, escape_formulas: !(ID_COLUMNS.has(column) && PLAIN_ID.test(value)) }),
    },
  });
}
