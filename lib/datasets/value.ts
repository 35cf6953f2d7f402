/**
 * What every file format is read into. Numbers and booleans are the text that the file has, so `1.50` and a 20-digit
 * id survive. Objects are maps, which keep the order of keys that look like numbers.
 */
export type Value = string | null | Value[] | Map<string, Value>;

/** Text without what copying and exporting leave in it: outer space, NULs, no-break spaces, split accents. */
export function tidy(text: string): string {
  if (!/[^ -~]/.test(text)) return text.trim();
  return text.replaceAll('\0', '').replaceAll('\u00a0', ' ').replace(/\r\n?/g, '\n').normalize().trim();
}

export function isBlank(value: Value | undefined): boolean {
  return value == null || (typeof value === 'string' && value.trim() === '');
}

/** A number in any usual spelling. A comma is decimal, but `1,234` could be either and is not read. */
export function numberIn(value: Value | undefined): number | undefined {
  if (typeof value !== 'string' || value.length > 40) return undefined;
  const text = value.normalize('NFKC').trim();
  if (!/^[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) || /^[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  const number = Number(text.replace(',', '.'));
  return Number.isFinite(number) ? number : undefined;
}

/** A column's name whatever its case and spacing: `Option 0` is `option_0`. */
export function columnName(name: string): string {
  return tidy(name)
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}
