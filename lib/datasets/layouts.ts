import type { Benchmark } from '../core/question';
import type { AnswerFormat } from './resolve-answers';
import { KEY, type Table } from './table';

/** The columns that may hold each field, best first. `a+b` joins two columns. */
export const USUAL_COLUMNS = {
  id: ['id', 'question_id', 'q_uid', KEY, 'qid', 'uid'],
  video: ['video', 'video_id', 'video_name', 'video_path', 'videoid'],
  question: ['question'],
  choices: ['choices', 'options', 'candidates', 'option'],
  answer: ['answer', 'label', 'truth', 'correct_choice', 'correct_answer'],
  type: ['type', 'question_type', 'task_type'],
  start: ['start', 'start_time'],
  end: ['end', 'end_time'],
};

export type Field = keyof typeof USUAL_COLUMNS;

export interface Layout {
  benchmark: Benchmark;
  /** It is this layout if the file has all these columns, none of `lacks`, and a row that fits `looks`. */
  has: string[];
  lacks?: string[];
  looks?: [column: string, pattern: RegExp];
  /** Where it differs from `USUAL_COLUMNS`. With no id column, rows are numbered from 0. */
  columns?: Partial<Record<Field, string[]>>;
  /** How the benchmark writes answers, which decides the format of a file that could be read in two ways. */
  answers?: AnswerFormat;
  /** The part of the id that is the type. */
  typeInId?: RegExp;
  /** The text that fills unused choice columns. */
  padding?: string;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const STAR_TYPE = /^(Interaction|Sequence|Prediction|Feasibility)(?=_T\d)/;
const NEXT_COLUMNS = { id: ['video+qid', 'video_id+qid'] };
const VLMEVALKIT_COLUMNS = { id: ['index'], video: ['prefix+video'] };

/** The first that fits is taken. */
const LAYOUTS: Layout[] = [
  // The official files, and LLoVi's.
  {
    benchmark: 'egoschema',
    has: ['q_uid', 'option_0'],
    lacks: ['video'],
    columns: { id: ['q_uid'], video: ['q_uid'] },
    answers: 'index',
  },
  { benchmark: 'intentqa', has: ['qid', 'a0', 'lemma'], columns: NEXT_COLUMNS, answers: 'index' },
  {
    benchmark: 'nextqa',
    has: ['qid', 'a0'],
    looks: ['type', /^(C[WH]|T[NPC]|D[CLO])$/],
    columns: NEXT_COLUMNS,
    answers: 'index',
  },
  { benchmark: 'star', has: [], looks: ['question_id', STAR_TYPE], answers: 'text', typeInId: STAR_TYPE },
  {
    benchmark: 'longvideobench',
    has: ['video_path', 'question_category', 'duration_group'],
    columns: { video: ['video_path'], answer: ['correct_choice'], type: ['question_category'] },
    answers: 'index',
    padding: 'N/A',
  },
  // IG-VLM, whose question_id is a Google Drive id.
  {
    benchmark: 'egoschema',
    has: ['question_id', 'a0'],
    looks: ['video_name', UUID],
    columns: { id: ['video_name'] },
    answers: 'text',
  },
  // lmms-eval.
  {
    benchmark: 'egoschema',
    has: ['question_idx', 'video_idx'],
    columns: { id: ['video_idx'], video: ['video_idx'] },
    answers: 'index',
  },
  { benchmark: 'videomme', has: ['videoid', 'sub_category'], columns: { video: ['videoid'] }, answers: 'letter' },
  { benchmark: 'mlvu', has: ['video_name', 'task_type'], lacks: ['id'], columns: { id: [] }, answers: 'letter' },
  // VLMEvalKit.
  { benchmark: 'videomme', has: ['index', 'domain', 'sub_category'], columns: { id: ['index'] }, answers: 'letter' },
  { benchmark: 'mvbench', has: ['prefix', 'data_type', 'bound'], columns: VLMEVALKIT_COLUMNS, answers: 'text' },
  { benchmark: 'mlvu', has: ['prefix', 'task_type', 'duration'], columns: VLMEVALKIT_COLUMNS, answers: 'text' },
  // MVBench's own files, one per task, have no distinctive column, so they are recognised by those that they lack.
  {
    benchmark: 'mvbench',
    has: ['video', 'candidates', 'answer'],
    lacks: [...USUAL_COLUMNS.id, ...USUAL_COLUMNS.type],
    answers: 'text',
  },
];

export function recogniseLayout({ columns, rows }: Table): Layout {
  const fits = ({ has, lacks = [], looks }: Layout): boolean =>
    has.every((name) => columns.has(name)) &&
    !lacks.some((name) => columns.has(name)) &&
    (!looks || rows.slice(0, 10).some((row) => looks[1].test(String(row.cell(looks[0])).trim())));
  return LAYOUTS.find(fits) ?? { benchmark: 'custom', has: [] };
}

/** Every benchmark, with its official splits by their number of questions. */
export const SPLITS: Record<Benchmark, Record<number, string>> = {
  egoschema: { 5031: 'full', 500: 'subset' },
  nextqa: { 4996: 'val', 8564: 'test' },
  intentqa: { 2134: 'test' },
  star: { 7098: 'val' },
  videomme: { 2700: 'test' },
  mvbench: { 4000: 'test' },
  longvideobench: { 1337: 'val' },
  mlvu: {},
  custom: {},
};
