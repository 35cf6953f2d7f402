import { InputError } from '../../core/input-error';
import type { IndexedQuestion } from '../../core/manifest';
import type { Benchmark, LabelledQuestion } from '../../core/question';
import { scoreRows } from './score-rows';
import type { ScoredOutcome } from './scored-row';
import type { VariantSummary } from './summarise-run';

/** Another tool's answers by question id: a 0-based index, or null where it gave none. */
export type Predictions = ReadonlyMap<string, number | null>;

export interface LabelledQuestions {
  benchmark: Benchmark;
  split: string | null;
  questions: readonly LabelledQuestion[];
}

/** Scores another tool's predictions as a variant. A question without a usable one fails, and counts as wrong. */
export function scorePredictions(
  { benchmark, split, questions }: LabelledQuestions,
  predictions: Predictions,
): VariantSummary {
  const ids = new Set(questions.map(({ id }) => id));
  const strays = [...predictions.keys()].filter((id) => !ids.has(id));
  if (strays.length === predictions.size) {
    throw new InputError(
      `No prediction has the id of a question. The questions have ids such as "${questions[0]?.id}"` +
        `${strays.length > 0 ? `, and the predictions such as "${strays[0]}"` : ''}. Give the predictions for this split.`,
    );
  }

  const rows = questions.map(({ id, video, type, label, choices }) => {
    const question = { id, video, type, label, choiceCount: choices.length };
    return { question, outcome: predictedOutcome(question, predictions) };
  });
  return {
    name: 'predictions',
    method: 'predictions',
    options: {},
    departures: [],
    benchmark,
    split,
    ...scoreRows(rows, benchmark),
    notes: strays.length > 0 ? { 'predictions for other questions, not scored': strays.length } : {},
    stages: [],
  };
}

export function predictedOutcome({ id, choiceCount }: IndexedQuestion, predictions: Predictions): ScoredOutcome {
  const failed = (cause: string): ScoredOutcome => ({ state: 'failed', prediction: null, failure: { cause } });
  const prediction = predictions.get(id);
  if (prediction === undefined) return failed('missing');
  if (prediction === null) return failed('unparsed');
  if (!Number.isInteger(prediction) || prediction < 0 || prediction >= choiceCount) return failed('out of range');
  return { state: 'answered', prediction };
}
