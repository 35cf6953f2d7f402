import type { Span } from '../../../../lib/core/question';
import { summariseRun } from '../../../../lib/results/scoring/summarise-run';
import {
  answered,
  failed,
  type MadeUpRun,
  type MadeUpVariant,
  madeUpQuestions,
  madeUpResults,
  marked,
  stageUsage,
} from '../../../support/made-up-run';

const warningsOf = (questions: MadeUpRun['questions'], outcome: MadeUpVariant['outcome']) =>
  summariseRun(madeUpResults({ questions, variants: [{ outcome }] })).warnings;

test('work that questions or variants share is counted once, apart from what was spent', () => {
  const variant = (name: string): MadeUpVariant => ({
    name,
    outcome: (q) =>
      marked(q, true, {
        notes: { 'clips left unscored': 2 },
        usage: [
          stageUsage('caption', 'the video', { role: 'captioner', calls: 30 }),
          stageUsage('answer', name + q.id),
        ],
      }),
  });
  const bought = { ...stageUsage('answer', ''), variant: 'a', cacheHits: 2 };
  const { variants, usage } = summariseRun(
    madeUpResults({
      questions: madeUpQuestions(3),
      variants: [variant('a'), variant('b')],
      spending: [bought, bought],
    }),
  );

  expect(variants[0]!.stages).toMatchObject([
    { stage: 'caption', spent: { calls: 0 }, withEmptyCache: { calls: 30 } },
    { stage: 'answer', spent: { calls: 2, cacheHits: 4, dollars: 1 }, withEmptyCache: { calls: 3, dollars: 1.5 } },
  ]);
  expect(variants[1]!.stages[1]).toMatchObject({ spent: { calls: 0 }, withEmptyCache: { calls: 3 } });
  expect(variants[0]!.notes).toEqual({ 'clips left unscored': 6 });
  expect(usage).toMatchObject({
    calls: 2,
    cacheHits: 4,
    withEmptyCache: { calls: 36 },
    served: { reasoner: ['model-1'] },
  });
});

test('one unpriced call makes the dollars unknown', () => {
  const outcome: MadeUpVariant['outcome'] = (q, i) =>
    answered(0, { usage: [stageUsage('answer', q.id, { dollars: i || null })] });
  const { usage } = summariseRun(madeUpResults({ questions: madeUpQuestions(2), variants: [{ outcome }] }));
  expect(usage.withEmptyCache.dollars).toBeNull();
});

test('warns of a changed model, of 50 equal answers and of hidden labels, and of nothing else', () => {
  const served = (i: number) => ({ usage: [stageUsage('answer', `${i}`, { served: [`model-${i}`] })] });
  expect(warningsOf(madeUpQuestions(2), (_, i) => answered(0, served(i)))).toEqual([
    expect.stringContaining('model-0, model-1'),
  ]);
  expect(warningsOf(madeUpQuestions(60), (_, i) => answered(i < 50 ? 0 : 1))).toEqual([
    expect.stringContaining('are all A'),
  ]);
  expect(warningsOf(madeUpQuestions(60), (_, i) => answered(i < 49 ? 0 : 1))).toEqual([]);
  const mostlyHidden = madeUpQuestions(10, (i) => ({ label: i < 2 ? 0 : null }));
  expect(warningsOf(mostlyHidden, () => undefined)).toEqual([expect.stringContaining('2 questions, out of 10')]);
});

describe('grounding', () => {
  const spans = (...pairs: number[][]): Span[] => pairs.map(([start, end]) => ({ start: start!, end: end! }));
  const summarise = (outcome: MadeUpVariant['outcome'], evidence: Record<string, Span[]>) =>
    summariseRun(
      madeUpResults({ questions: madeUpQuestions(4), variants: [{ outcome }] }),
      new Map(Object.entries(evidence)),
    );

  test.each([
    ['one moment', spans([0, 10]), spans([5, 20]), 0.5, 0.25],
    ['the best of the evidence spans', spans([0, 10]), spans([9, 30], [0, 8]), 0.8, 0.8],
    ['several moments, as their union', spans([30, 40], [0, 6], [4, 10]), spans([0, 10]), 0.5, 0.5],
    ['an instant inside', spans([3, 3]), spans([0, 10]), 1, 0],
    ['no moment', [], spans([0, 10]), 0, 0],
  ])('scores %s', (_name, moments, evidence, meanIoP, meanIoU) => {
    const { variants } = summarise((q) => marked(q, true, { moments }), { q0: evidence });
    expect(variants[0]!.grounding).toMatchObject({ questions: 1, meanIoP, meanIoU });
  });

  test('a failed question scores 0, a pending one waits, and Acc@GQA needs the right answer too', () => {
    const truth = spans([0, 10]);
    const outcome: MadeUpVariant['outcome'] = (q, i) =>
      i < 2 ? marked(q, i === 0, { moments: truth }) : [failed()][i - 2];
    const { variants } = summarise(outcome, { q0: truth, q1: truth, q2: truth, q3: truth });
    expect(variants[0]!.grounding).toMatchObject({
      questions: 3,
      ioPAtHalf: 2 / 3,
      ioUAtHalf: 2 / 3,
      groundedAccuracy: 1 / 3,
    });
  });

  test('a method that names no moments has no score, and the summary says why', () => {
    const { variants, warnings } = summarise((q) => marked(q, true), { q0: spans([0, 1]) });
    expect(variants[0]!.grounding).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining('no grounding score')]);
  });
});
