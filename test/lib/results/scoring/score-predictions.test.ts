import { readPredictions } from '../../../../lib/datasets/read-predictions';
import { readQuestions } from '../../../../lib/datasets/read-questions';
import { scorePredictions } from '../../../../lib/results/scoring/score-predictions';
import { madeUpQuestions } from '../../../support/made-up-run';
import { dataFile, describeWithData } from '../../../support/real-data';

const dataset = { benchmark: 'custom', split: null, questions: madeUpQuestions(4) } as const;

test('a missing, empty or impossible prediction fails, and stays in the denominator', () => {
  const summary = scorePredictions(dataset, new Map(Object.entries({ q0: 0, q1: null, q2: 5, other: 1 })));
  expect(summary).toMatchObject({ answered: 1, failed: 3, labelled: 4, accuracy: 0.25, partial: false });
  expect(summary.failures).toEqual({ unparsed: 1, 'out of range': 1, missing: 1 });
  expect(Object.values(summary.notes)).toEqual([1]);
});

test('predictions for other questions are refused, not scored as 0', () => {
  expect(() => scorePredictions(dataset, new Map([['x7', 1]]))).toThrow(/"q0".*"x7"/);
});

describeWithData('published predictions', () => {
  test("give NExT-QA's HGA row", async () => {
    const nextqa = await readQuestions({ questions: dataFile('nextqa/val.csv') });
    const { predictions } = await readPredictions(
      dataFile('predictions/nextqa_HGA-bert-ft-h256-val.json'),
      nextqa.questions,
    );
    const { byType, accuracy, split } = scorePredictions(nextqa, predictions);
    const row = [byType.C!.accuracy, byType.T!.accuracy, byType.D!.accuracy, accuracy!];
    expect([split, ...row.map((value) => (value * 100).toFixed(2))]).toEqual([
      'val',
      '46.26',
      '50.74',
      '59.33',
      '49.74',
    ]);
    expect(
      Object.entries(byType)
        .map(([type, { correct, labelled }]) => `${type} ${correct}/${labelled}`)
        .slice(0, 7),
    ).toEqual(['CW 904/1924', 'CH 302/683', 'TN 470/949', 'TC 348/663', 'DC 78/177', 'DL 214/295', 'DO 169/305']);
  });
});
