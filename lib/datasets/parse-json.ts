import { printParseErrorCode, visit } from 'jsonc-parser';
import { InputError } from '../core/input-error';
import { quote } from './faults';
import { LIMITS, overLimit } from './limits';
import type { Value } from './value';

/** STAR's scene graphs and programs are nearly all of its official files, and nothing here reads them. */
const NEVER_READ = new Set(['situations', 'question_program', 'choice_program']);

export interface JsonRoot {
  value: Value;
  line: number;
}

/**
 * The values of a JSON or JSON Lines file. `JSON.parse` will not do: it rounds long ids, respells numbers that are
 * choices, keeps only the last of two equal keys, and cannot stop at a limit. Comments and trailing commas are allowed.
 */
export function parseJson(text: string, file: string): JsonRoot[] {
  checkJsonRuns(text, file);
  const roots: JsonRoot[] = [];
  const open: (Value[] | Map<string, Value>)[] = [];
  let [values, containers, skipped, linesBefore, key, rest] = [0, 0, 0, 0, '', text];

  const at = (line: number): string => `${file}, line ${linesBefore + line + 1}`;
  const check = (count: number, limit: number, unit: string, line: number): void => {
    if (count > limit) throw new InputError(overLimit(at(line), limit, unit, 'Split the file, or leave fields out.'));
  };
  const add = (value: Value, line: number): void => {
    check(++values, LIMITS.values, 'values', line);
    const parent = open.at(-1);
    if (Array.isArray(parent)) parent.push(value);
    else if (!parent) check(roots.push({ value, line: linesBefore + line + 1 }), LIMITS.rows, 'rows', line);
    else if (!parent.has(key)) check(parent.set(key, value).size, LIMITS.rows, 'keys in one object', line);
    else throw new InputError(`${at(line)}: the key ${quote(key)} occurs twice in one object. Keep one.`);
  };
  const begin = (container: Value[] | Map<string, Value>, line: number): void => {
    check(open.length + skipped + 1, LIMITS.nesting, 'levels of nesting', line);
    if (skipped > 0 || (open.at(-1) instanceof Map && NEVER_READ.has(key))) {
      skipped++;
      return;
    }
    check(++containers, LIMITS.containers, 'lists and objects', line);
    add(container, line);
    open.push(container);
  };
  const end = (): void => {
    if (skipped > 0) skipped--;
    else open.pop();
  };

  // The scanner reads one value. What it finds after that is the next line of JSON Lines.
  while (rest) {
    const source = rest;
    let next = { offset: source.length, line: 0 };
    visit(
      source,
      {
        onObjectBegin: (_offset, _length, line) => begin(new Map(), line),
        onArrayBegin: (_offset, _length, line) => begin([], line),
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty: (name) => {
          key = name;
        },
        onLiteralValue: (value, offset, length, line) => {
          if (skipped > 0) return;
          const written = source.slice(offset, offset + length);
          // Parsed again, because the scanner's string holds a fragment for each escape: ten times the memory
          // for Chinese.
          add(value === null || typeof value === 'string' ? JSON.parse(written) : written, line);
        },
        onError: (code, offset, length, line, column) => {
          const problem = printParseErrorCode(code);
          if (problem !== 'EndOfFileExpected') {
            const found = source.slice(offset, offset + length);
            throw new InputError(`${at(line)}, column ${column + 1}: not valid JSON. ${advice(problem, found)}`);
          }
          next = { offset: source[offset] === ',' ? offset + 1 : offset, line };
        },
      },
      { allowTrailingComma: true, allowEmptyContent: true },
    );
    rest = source.slice(next.offset);
    linesBefore += next.line;
  }
  if (roots.length === 0) throw new InputError(`${file} is empty. Export or download it again.`);
  return roots;
}

function advice(problem: string, found: string): string {
  if (found === '') return 'The file ends too soon: export or download it again.';
  if (found.startsWith('```')) return 'Remove the code fence (```) around the data.';
  if (/^(-|NaN|Infinity|None)$/.test(found)) return 'JSON has no NaN, Infinity or None: write a number or null.';
  if (/^['‘“]/.test(found)) return 'Put text in straight double quotes.';
  return `Correct it at ${quote(found)} (${problem.replace(/\B[A-Z]/g, ' $&').toLowerCase()}).`;
}

/** Refuses very long runs of escapes or spaces. The scanner appends them one by one, and would run out of memory. */
function checkJsonRuns(text: string, file: string): void {
  let [escapes, spaces] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    spaces = character === ' ' || character === '\t' ? spaces + 1 : 0;
    if (character === '"') escapes = 0;
    else if (character === '\\') {
      escapes++;
      at++;
    }
    if (escapes > LIMITS.jsonRun || spaces > LIMITS.jsonRun) {
      throw new InputError(overLimit(file, LIMITS.jsonRun, 'escapes in one text or spaces in a row', 'Shorten it.'));
    }
  }
}
