import { stringify } from 'csv-stringify/sync';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { readQuestions } from '../../../lib/datasets/read-questions';
import { fileWith, refusal } from './scratch-files';

/** Lists are written as Hugging Face writes them: Parquet's own LIST type. */
function parquet(row: Record<string, any>) {
  const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' };
  const columns = Object.entries(row).flatMap(([name, value]): any[] => {
    if (typeof value === 'bigint') return [{ name, type: 'INT64', repetition_type: 'OPTIONAL' }];
    if (!Array.isArray(value)) return [{ name, ...text }];
    return [
      { name, converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', ...text },
    ];
  });
  const schema = [{ name: 'root', num_children: Object.keys(row).length }, ...columns];
  const columnData = Object.entries(row).map(([name, value]) => ({ name, data: [value] }));
  return fileWith('test.parquet', new Uint8Array(parquetWriteBuffer({ columnData, schema })));
}
const tsv = (row: object) => fileWith('test.tsv', stringify([row], { header: true, delimiter: '\t' }));
const json = (row: object) => fileWith('test.json', [row]);

const question = 'Who waves?';
const choices = ['A man', "C's dog", 'None'];
const lettered = ['A. A man', "B. C's dog", 'C. None'];
const python = `['A man', "C's dog", 'None']`;
const columns = { a0: choices[0], a1: choices[1], a2: choices[2] };
const videoMme = { duration: 'short', domain: 'Life', sub_category: 'Pets', task_type: 'Action', answer: 'B' };

test.each([
  [
    "lmms-eval's EgoSchema",
    () => parquet({ question_idx: '00001', question, video_idx: 'u-1', option: lettered, answer: '1' }),
    { benchmark: 'egoschema', id: 'u-1', video: 'u-1' },
  ],
  [
    "lmms-eval's EgoSchema without labels",
    () => parquet({ question_idx: '00001', question, video_idx: 'u-1', option: lettered, answer: null }),
    { benchmark: 'egoschema', id: 'u-1', video: 'u-1', label: null },
  ],
  [
    "lmms-eval's NExT-QA",
    () => parquet({ video: 13810038884n, question, answer: 1n, qid: 7n, type: 'TP', ...columns }),
    { benchmark: 'nextqa', id: '13810038884_7', video: '13810038884', type: 'TP' },
  ],
  [
    "lmms-eval's Video-MME",
    () => parquet({ video_id: '001', videoID: 'xYz', question_id: '001-1', question, options: lettered, ...videoMme }),
    { benchmark: 'videomme', id: '001-1', video: 'xYz', type: 'Action' },
  ],
  [
    "lmms-eval's LongVideoBench",
    () =>
      parquet({
        id: '-x_0',
        question,
        ...Object.fromEntries([...choices, 'N/A', 'N/A'].map((text, index) => [`option${index}`, text])),
        video_path: '-x.mp4',
        duration_group: 600n,
        question_category: 'TOS',
        correct_choice: 1n,
      }),
    { benchmark: 'longvideobench', id: '-x_0', video: '-x.mp4', type: 'TOS' },
  ],
  [
    "lmms-eval's MLVU",
    () =>
      parquet({
        video_name: 'n_1.mp4',
        question: `${question}\n(A) A man\n(B) C's dog\n(C) None\n`,
        task_type: 'needle',
        answer: 'B',
      }),
    { benchmark: 'mlvu', id: '0', video: 'n_1.mp4', type: 'needle' },
  ],
  [
    'MVBench',
    () => json({ video: 'AB.mp4', question, candidates: choices, answer: "C's dog", start: 1.5, end: 4 }),
    { benchmark: 'mvbench', id: '0', video: 'AB.mp4', start: 1.5, end: 4 },
  ],
  [
    "VLMEvalKit's Video-MME",
    () => tsv({ index: 5, video: 'xYz', question, candidates: JSON.stringify(lettered), ...videoMme }),
    { benchmark: 'videomme', id: '5', video: 'xYz', type: 'Action' },
  ],
  [
    "VLMEvalKit's MVBench",
    () =>
      tsv({
        ...{ task_type: 'Count', prefix: './clevrer/val/', data_type: 'video', bound: 'False', start: '', end: '' },
        ...{ video: 'v.mp4', question, answer: "C's dog", candidates: python, index: 5 },
      }),
    { benchmark: 'mvbench', id: '5', video: 'clevrer/val/v.mp4', type: 'Count' },
  ],
  [
    "VLMEvalKit's MLVU",
    () =>
      tsv({
        ...{ task_type: 'ego', prefix: 'video/3_ego', duration: 480 },
        ...{ video: 'v.mp4', question, answer: "C's dog", candidates: python, index: 5 },
      }),
    { benchmark: 'mlvu', id: '5', video: 'video/3_ego/v.mp4', type: 'ego' },
  ],
  [
    "VLMEvalKit's LongVideoBench",
    () =>
      tsv({
        ...{ index: 5, video: 'x', id: 'x_0', video_path: 'x.mp4', duration_group: 15, question_category: 'TOS' },
        ...{ question, candidates: python, correct_choice: 1 },
      }),
    { benchmark: 'longvideobench', id: 'x_0', video: 'x.mp4', type: 'TOS' },
  ],
  [
    "STAR's official rows",
    () =>
      json({
        ...{ question_id: 'Prediction_T2_9', video_id: 40309, start: 0, end: 9.5, question, answer: "C's dog" },
        choices: choices.map((choice, id) => ({ choice_id: id, choice, choice_program: [{}] })).reverse(),
        situations: { '000206': { bbox: [[1, 2, 3, 4]] } },
      }),
    { benchmark: 'star', id: 'Prediction_T2_9', video: '40309', type: 'Prediction', start: 0, end: 9.5 },
  ],
  [
    'own Parquet',
    () => parquet({ id: '007', video: 'v', question, choices, answer: 'b' }),
    { benchmark: 'custom', id: '007', video: 'v' },
  ],
])('%s', async (_name, write, { benchmark, ...expected }) => {
  expect(await readQuestions({ questions: write() })).toEqual({
    benchmark,
    split: null,
    warnings: [],
    questions: [{ question, choices, label: 1, ...expected }],
  });
});

test('a stated benchmark replaces the recognised one', async () => {
  const questions = json({ video: '1', qid: 2, type: 'CW', question, answer: 0, ...columns });
  expect((await readQuestions({ questions, benchmark: 'intentqa' })).benchmark).toBe('intentqa');
  expect(await refusal(readQuestions({ questions, benchmark: 'next' as any }))).toMatch(/Use one of egoschema, nextqa/);
});

test('a cut-off Parquet file is named as damaged', async () => {
  expect(await refusal(readQuestions({ questions: fileWith('q.parquet', 'PAR1 and no more') }))).toMatch(/damaged/);
});
