import { parse } from 'csv-parse/sync';
import { exportResults } from '../../../../lib/results/export/export-results';
import {
  answered,
  failed,
  type MadeUpVariant,
  madeUpQuestions,
  madeUpResults,
  marked,
} from '../../../support/made-up-run';

const withGaps: MadeUpVariant['outcome'] = (q, i) => (i > 1 ? marked(q, true) : [failed('refused')][i]);
const sweep = madeUpResults({
  questions: madeUpQuestions(3),
  variants: [
    { name: 'videoevent,window=5', outcome: withGaps },
    { name: 'videoevent,window=7', outcome: () => answered(0) },
  ],
});
const egoschema = (count: number, outcome: MadeUpVariant['outcome'], examples: string[] = []) =>
  madeUpResults({
    data: { benchmark: 'egoschema' },
    questions: madeUpQuestions(count),
    variants: [{ outcome, examples }],
  });

test('jsonl has a row per question and variant, pending ones included', () => {
  const { text, notices } = exportResults(sweep, { format: 'jsonl' });
  const rows = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows).toHaveLength(6);
  expect(rows.slice(0, 3)).toMatchObject([
    {
      id: 'q0',
      variant: 'videoevent,window=5',
      state: 'failed',
      prediction: null,
      label: 0,
      correct: false,
      cause: 'refused',
    },
    { id: 'q1', state: 'pending', prediction: null, correct: null },
    { id: 'q2', state: 'answered', prediction: 2, correct: true, video: 'v2' },
  ]);
  expect(notices).toEqual([expect.stringContaining('1 of 6')]);
});

test('in CSV a formula stays text, and ids that only start like one stay exact', () => {
  const ids = ['-abc_1', '@x', '=1+1', '@SUM(A1)', "-2+3+cmd|' /C calc'!A0", '+1', '\t=1', 'a,"b"\nc'];
  const questions = madeUpQuestions(ids.length, (i) => ({ id: ids[i], type: '@x' }));
  const { text } = exportResults(madeUpResults({ questions, variants: [{ outcome: () => answered(0) }] }), {
    format: 'csv',
  });
  const rows = parse<Record<string, string>>(text, { columns: true });
  expect(rows.map(({ id }) => id)).toEqual(['-abc_1', '@x', ...ids.slice(2, 7).map((id) => `'${id}`), ids[7]]);
  expect(rows[1]).toMatchObject({ type: "'@x", prediction: '0', label: '1', correct: 'false', cause: '' });
});

test('a variant is picked by name, and a wrong or missing name lists the right ones', () => {
  expect(exportResults(sweep, { format: 'csv', variant: 'videoevent,window=7' }).text).not.toContain('window=5');
  expect(() => exportResults(sweep, { format: 'csv', variant: 'x' })).toThrow(/no variant "x".*window=5.*window=7/s);
  expect(() => exportResults(sweep, { format: 'kaggle' })).toThrow(/2 variants.*window=5/s);
});

test("a whole EgoSchema run gives the server's JSON and Kaggle's CSV", () => {
  const results = egoschema(5031, (_, i) => answered(i % 5));
  const { text, notices } = exportResults(results, { format: 'egoschema' });
  expect([Object.keys(JSON.parse(text)).length, JSON.parse(text).q7, notices]).toEqual([5031, 2, []]);
  expect(exportResults(results, { format: 'kaggle' }).text).toMatch(/^q_uid,answer\nq0,0\nq1,1\n/);
  expect(() => exportResults(results, { format: 'star' })).toThrow(/is for star/);
});

test('gaps are refused, or filled the same way each time and counted', () => {
  const results = egoschema(5031, withGaps, ['q9']);
  expect(() => exportResults(results, { format: 'egoschema' })).toThrow(
    /1 failed, 1 pending, 1 used as examples.*--fill/s,
  );
  const { text, notices } = exportResults(results, { format: 'egoschema', fill: true });
  expect(notices).toEqual([expect.stringContaining('Filled 3 of 5031')]);
  const guesses = JSON.parse(
    exportResults(
      egoschema(100, () => undefined),
      { format: 'egoschema', fill: true },
    ).text,
  );
  expect(JSON.parse(text)).toMatchObject({ q0: guesses.q0, q1: guesses.q1, q9: guesses.q9, q2: 2 });
  expect(new Set(Object.values(guesses))).toEqual(new Set([0, 1, 2, 3, 4]));
});

test("EgoSchema's subset is not a submission", () => {
  const subset = egoschema(500, () => answered(1));
  expect(() => exportResults(subset, { format: 'kaggle' })).toThrow(/500 of the 5031 ids/);
  expect(exportResults(subset, { format: 'kaggle', fill: true }).notices).toEqual([
    expect.stringContaining('incomplete'),
  ]);
});

test("STAR's file has a list per type, and a run cut by --limit is refused", () => {
  const questions = madeUpQuestions(3, (i) => ({ id: ['Interaction_T1_13', 'Sequence_T1_6', 'Interaction_T2_1'][i] }));
  const star = (size: number) =>
    madeUpResults({ data: { benchmark: 'star', size }, questions, variants: [{ outcome: (_, i) => answered(i) }] });
  expect(JSON.parse(exportResults(star(3), { format: 'star' }).text)).toEqual({
    Interaction: [
      { question_id: 'Interaction_T1_13', answer: 0 },
      { question_id: 'Interaction_T2_1', answer: 2 },
    ],
    Sequence: [{ question_id: 'Sequence_T1_6', answer: 1 }],
  });
  expect(() => exportResults(star(7098), { format: 'star' })).toThrow(/3 of the 7098/);
});
