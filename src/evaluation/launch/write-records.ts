import pMap from 'p-map';
import { outcomeKey, PAGE_SIZE, type QuestionPage, type RunStore } from '../../adapters/runs/run-store';
import { keepReserve } from '../../adapters/store/reserve';
import { InputError } from '../../core/input-error';
import type { SolvedExample } from '../../core/tools';
import { identityDifferences } from '../prepare/identity';
import type { PreparedRun } from '../prepare/prepare-run';

/** Refuses a name that stands for another run. */
export async function checkSameRun(run: RunStore, { manifest }: PreparedRun): Promise<void> {
  const stored = await run.manifest.get();
  const differences = stored ? identityDifferences(stored, manifest) : [];
  if (differences.length === 0) return;
  throw new InputError(
    `The run "${run.name}" exists with other settings:\n${differences.join('\n')}\n` +
      'Give another --name, which buys no stored reply again, or go on with the old run: ' +
      `vidqa resume ${run.name}`,
  );
}

/** Stores what workers need of a run. It rewrites what is damaged, and leaves the pages of ended questions alone. */
export async function writeRecords(run: RunStore, prepared: PreparedRun): Promise<void> {
  const { manifest, questions, count } = prepared;
  const isKnown = (await run.manifest.get()) !== undefined;
  // Without their manifest, nothing says that these outcomes are of the same settings. Computing them again is free.
  if (!isKnown) for (const page of await run.outcomePages()) await run.outcomes(page).put({});

  const writePage = async (page: number): Promise<void> => {
    const first = page * PAGE_SIZE;
    const size = Math.min(PAGE_SIZE, count - first);
    const outcomes = isKnown ? ((await run.outcomes(page).get()) ?? {}) : {};
    const isAnswered = (question: number): boolean =>
      manifest.variants.every((_, variant) => outcomes[outcomeKey({ question, variant })]?.state === 'answered');
    const hasEnded = Array.from({ length: size }, (_, offset) => first + offset).every(isAnswered);
    if (hasEnded && ((await run.questions(page).get())?.questions.length ?? 0) >= size) return;
    await run.questions(page).put(questionPage(prepared, first, size));
  };
  const pages = Array.from({ length: Math.ceil(count / PAGE_SIZE) }, (_, page) => page);
  const index = questions.map(({ id, video, type, label, choices }) => ({
    id,
    video,
    type,
    label,
    choiceCount: choices.length,
  }));
  await Promise.all([
    pMap(pages, writePage, { concurrency: 8 }),
    run.index.put(index),
    run.examples.put(solvedExamples(prepared)),
    keepReserve(run.store),
  ]);
  if (!isKnown) await run.manifest.put(manifest);
}

function questionPage({ questions, tracks, sources }: PreparedRun, first: number, size: number): QuestionPage {
  const part = questions.slice(first, first + size);
  const videos = [...new Set(part.map(({ video }) => video))].filter((video) => tracks.has(video));
  return {
    questions: part.map((question) => ({
      ...question,
      source: sources.get(question.id),
      track: tracks.has(question.video) ? videos.indexOf(question.video) : undefined,
    })),
    tracks: videos.flatMap((video) => tracks.get(video) ?? []),
  };
}

export function solvedExamples({ manifest, questions, tracks }: PreparedRun): SolvedExample[] {
  const ids = new Set(manifest.variants.flatMap(({ examples }) => examples));
  return questions
    .filter(({ id }) => ids.has(id))
    .map(({ label, ...question }) => ({
      question,
      label: label as number,
      captions: tracks.get(question.video)?.texts ?? [],
    }));
}
