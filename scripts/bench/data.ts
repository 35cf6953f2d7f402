import { join, resolve } from 'node:path';
import { type CaptionTrack, captionAt, trackEnd } from '../../lib/core/caption-track';
import { InputError } from '../../lib/core/input-error';
import type { LabelledQuestion } from '../../lib/core/question';
import { readCaptions } from '../../lib/datasets/read-captions';
import { type QuestionSource, readQuestions } from '../../lib/datasets/read-questions';
import { oneLine } from '../../methods/shared/captions';
import { clipGrid } from '../../methods/shared/sampling';
import type { Bench } from './bench';

export interface Captioned extends LabelledQuestion {
  captions: string[];
}

type Files = Pick<QuestionSource, 'questions' | 'answers'> & { captions: string };

export function dataFile(path: string): string {
  const folder = process.env.VIDQA_DATA;
  if (!folder) throw new InputError(`Set VIDQA_DATA to the folder of benchmark files that holds ${path}.`);
  return resolve(join(folder, path));
}

export const egoschemaFiles = (): Files => ({
  questions: dataFile('egoschema/questions.json'),
  answers: dataFile('egoschema/subset_answers.json'),
  captions: dataFile('captions/egoschema_lavila_subset.json'),
});

export const nextqaFiles = (): Files => ({
  questions: dataFile('nextqa/val.csv'),
  captions: dataFile('captions/nextqa_videoinsta_cogagent_30_words.json'),
});

export const flagsOf = (options: object): string[] =>
  Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);

/** The labelled questions, each with its captions as a method gets them. */
export async function readLabelled(files: Files, clipSeconds = 1): Promise<Captioned[]> {
  const questions = (await readQuestions(files)).questions.filter(({ label }) => label !== null);
  const { tracks } = await readCaptions(files.captions, { videos: [...new Set(questions.map(({ video }) => video))] });
  return questions.map((question) => {
    const track = tracks.get(question.video) as CaptionTrack;
    const clips = clipGrid({ start: 0, end: trackEnd(track) }, clipSeconds);
    return { ...question, captions: clips.map(({ start }) => oneLine(captionAt(track, start))) };
  });
}

/** Writes the questions as files of their own, and gives the flags for them. */
export function writeData(bench: Bench, name: string, rows: Captioned[]): string[] {
  const questions = rows.map(({ id, video, question, choices, label }) =>
    JSON.stringify({ id, video, question, choices, answer: label ?? undefined }),
  );
  const captions = Object.fromEntries(rows.map((row) => [row.video, row.captions]));
  return flagsOf({
    questions: bench.write(`${name}.jsonl`, questions.join('\n')),
    captions: bench.write(`${name}-captions.json`, JSON.stringify(captions)),
  });
}

export const captionCount = (rows: Captioned[]): number => rows.reduce((sum, row) => sum + row.captions.length, 0);

/** What VideoEvent has to buy: a call for each distinct caption of a question, and its answer. */
export const videoeventCalls = (rows: Captioned[]): number =>
  rows.reduce((sum, { captions }) => sum + new Set(captions).size + 1, 0);
