import { compareSides, mcnemar } from '../../../../lib/results/compare/compare';
import {
  failed,
  type MadeUpRun,
  type MadeUpVariant,
  madeUpQuestions,
  madeUpResults,
  marked,
  stageUsage,
} from '../../../support/made-up-run';

function side(outcome: MadeUpVariant['outcome'], run: Partial<MadeUpRun> = {}, variant: Partial<MadeUpVariant> = {}) {
  return { results: madeUpResults({ questions: madeUpQuestions(10), variants: [{ outcome, ...variant }], ...run }) };
}
const allRight: MadeUpVariant['outcome'] = (q) => marked(q, true);

// scipy.stats.binomtest(a, a + b).pvalue, which statsmodels' exact mcnemar equals.
test.each([
  [0, 0, 1],
  [0, 1, 1],
  [0, 6, 0.03125],
  [12, 3, 0.03515625],
  [40, 60, 0.05688793364098089],
  [400, 520, 8.549170923883781e-5],
  [2400, 2500, 0.15727096976576974],
])("McNemar's exact test of %i against %i", (a, b, expected) => {
  expect(mcnemar(a, b) / expected).toBeCloseTo(1, 9);
});

test('the interval of the difference allows for videos', () => {
  const questions = madeUpQuestions(2000, (i) => ({ video: `v${i >> 3}` }));
  const rightInA = (i: number) => ((i >> 3) * 7) % 10 < 5 || i % 7 === 0;
  const rightInB = (i: number) => (i >> 3) % 9 === 0 || (i % 11 !== 0 && rightInA(i));
  const { difference, interval, pValue, gained, lost } = compareSides(
    side((q, i) => marked(q, rightInA(i)), { questions }),
    side((q, i) => marked(q, rightInB(i)), { questions }),
  );
  expect([difference, gained.length, lost.length]).toEqual([0.0015, 98, 95]);
  expect(pValue).toBeCloseTo(0.8855779994131153, 10);
  // statsmodels' OLS with cov_type='cluster' gives these, and -0.012 to 0.015 without clusters. Ours adds two flips.
  expect(interval).toEqual({ low: expect.closeTo(-0.0261, 3), high: expect.closeTo(0.0291, 3) });
});

test('ten equal answers do not prove that two sides are equal', () => {
  const { difference, interval, pValue, overlap, firstDifferingStage, settings } = compareSides(
    side(allRight),
    side(allRight),
  );
  expect({ difference, pValue, overlap, firstDifferingStage, settings }).toEqual({
    difference: 0,
    pValue: 1,
    overlap: null,
    firstDifferingStage: null,
    settings: [],
  });
  expect(interval.high).toBeCloseTo((1.959964 * Math.SQRT2) / 12, 6);
});

test('names the flips, the settings and the first stage that differ', () => {
  const usage = (...stages: string[]) => ({ usage: stages.map((stage) => stageUsage(stage.split(':')[0]!, stage)) });
  const comparison = compareSides(
    side((q, i) => marked(q, i > 1, usage('caption', 'answer:1')), {}, { options: { background: 'none', window: 5 } }),
    side(
      (q, i) => marked(q, i < 9, usage('caption', 'background', 'answer:2')),
      { model: 'other', data: { captionsHash: 'abc' } },
      { options: { background: 'peak', window: 5 }, prompts: { answer: 'Choose.' } },
    ),
  );
  expect(comparison).toMatchObject({ gained: ['q0', 'q1'], lost: ['q9'], a: { accuracy: 0.8 }, b: { accuracy: 0.9 } });
  expect(comparison.firstDifferingStage).toEqual({ stage: 'background', questions: 10 });
  expect(comparison.settings).toEqual([
    { setting: 'options.background', a: 'none', b: 'peak' },
    { setting: 'models.reasoner.id', a: 'model', b: 'other' },
    { setting: 'prompts.answer', a: null, b: 'Choose.' },
    { setting: 'data.captionsHash', a: null, b: 'abc' },
  ]);
});

test('different question sets are refused, or labelled as an overlap', () => {
  const partial = side((q, i) => (i < 6 ? marked(q, true) : undefined));
  expect(() => compareSides(side(allRight), partial)).toThrow(/10 scored questions.* has 6.*--overlap/);
  expect(compareSides(side(allRight), partial, { overlap: true })).toMatchObject({
    questions: 6,
    a: { labelled: 6 },
    overlap: { leftOutOfA: 4, leftOutOfB: 0 },
    warnings: [expect.stringMatching(/^Overlap only/), expect.stringMatching(/^Partial/)],
  });
});

test('ids alone do not make questions the same', () => {
  const relabelled = side(allRight, { questions: madeUpQuestions(10, () => ({ label: 0 })) });
  expect(() => compareSides(side(allRight), relabelled, { overlap: true })).toThrow(/"q1" has another label/);
  const others = side(allRight, { questions: madeUpQuestions(10, (i) => ({ id: `x${i}` })) });
  expect(() => compareSides(side(allRight), others, { overlap: true })).toThrow(/none in common/);
});

test("another tool's predictions take their labels from the run", () => {
  const run = side((q, i) => (i === 0 ? failed() : marked(q, true)), {
    questions: madeUpQuestions(5, (i) => (i > 2 ? { label: null } : {})),
  });
  const file = (answers: object) => ({ name: 'theirs.json', predictions: new Map(Object.entries(answers)) });
  expect(compareSides(file({ q0: 0, q1: null, q2: 2, q3: 0 }), run)).toMatchObject({
    questions: 3,
    gained: ['q1'],
    lost: ['q0'],
  });
  expect(() => compareSides(run, file({ q0: 0, q1: 1 }))).toThrow(/--overlap/);
  expect(() => compareSides(run, file({ q0: 0, q1: 1, q2: 2, stray: 0 }))).toThrow(/--overlap/);
  expect(() => compareSides(file({}), file({}))).toThrow(/one side must be a run/);
});
