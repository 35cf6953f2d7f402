import { InputError } from '../core/input-error';
import { letterOf, MAX_CHOICES, MIN_CHOICES } from '../core/question';
import { LIMITS, overLimit } from './limits';
import { columnName, isBlank, numberIn, tidy, type Value } from './value';

const HOW_TO_WRITE =
  'Give a list such as ["red", "blue"] in "choices", or a column each (a0, a1, ...), or name them with ' +
  '--column choices=NAME[,NAME].';

/** `A. text`, `(A) text`, `A) text` or `A: text`. */
export const LETTERED = /^(?:\(([A-Z])\)\s*|([A-Z])[.):]\s+)(\S.*)$/is;

/** A row's question and choices, the choices bare: without letters, without padding, and not repeated in the question. */
export function choicesOf(
  written: string,
  cells: (Value | undefined)[],
  place: string,
  padding?: string,
): { question: string; choices: string[] } {
  const inline = splitOffChoices(written);
  const items = cells.length === 0 ? inline.choices : cells.length === 1 ? itemsOf(cells[0], place) : cells;
  const count = items.findLastIndex((item) => !isBlank(item) && item !== padding) + 1;
  if (count === 0) throw new InputError(`${place}: no choices. ${HOW_TO_WRITE}`);
  if (count < MIN_CHOICES || count > MAX_CHOICES) {
    throw new InputError(`${place}: ${count} choice(s). A question needs ${MIN_CHOICES} to ${MAX_CHOICES}.`);
  }
  const texts = items.slice(0, count).map((item, index) => {
    const text = typeof item === 'string' ? tidy(item) : '';
    if (text) return text;
    throw new InputError(
      `${place}: choice ${letterOf(index)} is ${isBlank(item) ? 'empty' : 'not text'}. Fill it in. ` +
        '(pandas turns the texts None and NA into empty cells unless keep_default_na=False.)',
    );
  });
  checkLength([written, ...texts], place);
  const choices = withoutLetters(texts) ?? texts;
  const isRepeated = inline.choices.join('\n') === choices.join('\n');
  return { question: isRepeated ? inline.question : written, choices };
}

function checkLength(texts: string[], place: string): void {
  if (texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0) > LIMITS.questionBytes) {
    throw new InputError(
      overLimit(place, LIMITS.questionBytes, 'bytes in a question and its choices', 'Shorten them.'),
    );
  }
}

function itemsOf(cell: Value | undefined, place: string): Value[] {
  if (cell == null || isBlank(cell)) return [];
  if (Array.isArray(cell)) return cell.every((item) => item instanceof Map) ? itemsOfObjects(cell) : cell;
  if (cell instanceof Map) {
    const keys = [...cell.keys()].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    const isInOrder = (key: string, index: number): boolean =>
      key.toUpperCase() === letterOf(index) || key === String(index + (keys[0] === '1' ? 1 : 0));
    if (keys.every(isInOrder)) return keys.map((key) => cell.get(key) ?? null);
  } else {
    checkLength([cell], place);
    const items = parseListLiteral(tidy(cell));
    if (items) return items;
  }
  throw new InputError(`${place}: the choices are not a list. ${HOW_TO_WRITE}`);
}

/** STAR's `{ choice_id, choice }`. */
function itemsOfObjects(objects: Map<string, Value>[]): Value[] {
  const field = (object: Map<string, Value>, names: string[]): Value | undefined =>
    [...object].find(([name]) => names.includes(columnName(name)))?.[1];
  const rank = (object: Map<string, Value>): number => numberIn(field(object, ['choice_id'])) ?? 0;
  return objects.toSorted((a, b) => rank(a) - rank(b)).map((object) => field(object, ['choice', 'text']) ?? object);
}

/** Only if every text starts with its own letter: a choice may well start with "A." or "C:" by itself. */
function withoutLetters(texts: string[]): string[] | undefined {
  const bare = texts.map((text, index) => {
    const [, bracketed, plain, rest] = LETTERED.exec(text) ?? [];
    return (bracketed ?? plain)?.toUpperCase() === letterOf(index) ? rest : undefined;
  });
  return bare.every((text) => text !== undefined) ? bare : undefined;
}

/** lmms-eval's MLVU has the choices as the last lines of the question. */
function splitOffChoices(written: string): { question: string; choices: string[] } {
  const lines = written.slice(0, LIMITS.questionBytes).split('\n');
  const first = lines.findLastIndex((line) => /^\s*\(?A[.):]/.test(line));
  const choices = first > 0 ? withoutLetters(lines.slice(first).map(tidy).filter(Boolean)) : undefined;
  return choices ? { question: lines.slice(0, first).join('\n').trim(), choices } : { question: written, choices: [] };
}

const ITEM = /\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([\w.+-]+))\s*,?/gsy;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))/gs;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** A list in one cell, as JSON, Python (`['a', "b's"]`) or NumPy (no commas) prints it. */
function parseListLiteral(text: string): string[] | undefined {
  if (!text.startsWith('[') || !text.endsWith(']')) return undefined;
  const inside = text.slice(1, -1).trim();
  const items = [...inside.matchAll(ITEM)];
  if (items.reduce((length, [whole]) => length + whole.length, 0) < inside.length) return undefined;
  // `[red car, blue car]` must not become four choices.
  if (items.some(([, , , bare]) => bare !== undefined && !/^(-?[\d.]+|None|True|False|true|false)$/.test(bare))) {
    return undefined;
  }
  return items.map(([, single, double, bare]) => bare ?? withoutEscapes(single ?? double ?? ''));
}

function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, (_whole, two?: string, four?: string, eight?: string, other: string = '') => {
    const code = two ?? four ?? eight;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPED[other] ?? other);
  });
}
