import { InputError } from '../core/input-error';
import type { Question } from '../core/question';
import { type Faults, quote, quoteSome } from './faults';
import { textIn } from './question-of';
import type { WrittenAnswer } from './resolve-answers';
import { BARE_VALUE, type IsHeader, KEY, type Row, type Table } from './table';
import { tidy } from './value';

/** The columns, alone or joined, in which tools write a question's id. Those that match the most questions are used. */
const ID_COLUMNS = [
  [KEY],
  ['id'],
  ['question_id'],
  ['q_uid'],
  ['video', 'qid'],
  ['video_id', 'qid'],
  ['qid'],
  ['uid'],
  ['video_idx'],
  ['index'],
];

export function hasIdAnd(answerColumns: string[]): IsHeader {
  return (names) =>
    ID_COLUMNS.some((parts) => parts.every((part) => names.includes(part))) &&
    answerColumns.some((column) => names.includes(column));
}

/**
 * Pairs the rows of a file of labels or predictions with their questions. The first of `answerColumns` found is read.
 */
export function answersById(
  table: Table,
  answerColumns: string[],
  questions: readonly Question[],
  faults: Faults,
): { answers: WrittenAnswer[]; warnings: string[] } {
  const { file, columns, rows } = table;
  const column = [...answerColumns, BARE_VALUE].find((name) => columns.has(name));
  const schemes = ID_COLUMNS.filter((parts) => parts.every((part) => columns.has(part)));
  if (!column || schemes.length === 0) {
    throw new InputError(
      `${file} needs the columns "id" and "${answerColumns[0]}", or the shape {"<question id>": 2, ...}. ` +
        `Its columns are ${quoteSome([...columns], 30)}.`,
    );
  }
  const byId = new Map(questions.map((question) => [question.id, question]));
  const idIn = (row: Row, parts: string[]): string => {
    const id = parts.map((part) => tidy(String(row.cell(part) ?? ''))).join('_');
    // CSV for spreadsheets has a quote before an id that starts like a formula.
    return byId.has(id) ? id : id.replace(/^'(?=[=+@-])/, '');
  };
  const known = (ids: string[]): number => new Set(ids.filter((id) => byId.has(id))).size;
  const ids = schemes
    .map((parts) => rows.map((row) => idIn(row, parts)))
    .reduce((best, next) => (known(next) > known(best) ? next : best));
  if (known(ids) === 0) {
    throw new InputError(
      `${file}: none of its ids (${quoteSome(ids)}) is a question's (${quoteSome([...byId.keys()])}). ` +
        'Check that both files are of the same benchmark and split.',
    );
  }

  for (const fault of table.faults) faults.add(fault);
  const answers = new Map<string, WrittenAnswer>();
  const unknown: string[] = [];
  rows.forEach((row, index) => {
    const id = ids[index] ?? '';
    const choices = byId.get(id)?.choices;
    if (!choices) unknown.push(id);
    else if (answers.has(id)) faults.add(`${row.place}: a second row for ${quote(id)}. Keep one.`);
    else answers.set(id, { id, place: row.place, choices, text: faults.attempt(() => textIn(row, column)) ?? '' });
  });
  const leftOut = `${file}: ${unknown.length} id(s) belong to no question and are left out: ${quoteSome(unknown)}.`;
  return { answers: [...answers.values()], warnings: unknown.length > 0 ? [leftOut] : [] };
}
