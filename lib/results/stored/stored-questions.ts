import pMap from 'p-map';
import { recordsDamaged } from '../../core/control';
import { InputError } from '../../core/input-error';
import { PAGE_SIZE, pageOf, type QuestionPage, type RunStore } from '../../store/runs/run-store';

type StoredQuestion = QuestionPage['questions'][number];

export async function readStoredQuestions(run: RunStore): Promise<StoredQuestion[]> {
  const count = (await run.control.get())?.count ?? 0;
  const pages = Array.from({ length: Math.ceil(count / PAGE_SIZE) }, (_, page) => page);
  return (await pMap(pages, (page) => questionsOn(run, page), { concurrency: 8 })).flat().slice(0, count);
}

export async function readStoredQuestion(run: RunStore, index: number): Promise<StoredQuestion | undefined> {
  return (await questionsOn(run, pageOf(index)))[index % PAGE_SIZE];
}

async function questionsOn(run: RunStore, page: number): Promise<StoredQuestion[]> {
  const stored = await run.questions(page).get();
  if (!stored) throw new InputError(recordsDamaged(run.store.location).reason);
  return stored.questions;
}
