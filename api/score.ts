import { readPredictions } from '../lib/datasets/read-predictions';
import { type QuestionSource, readQuestions } from '../lib/datasets/read-questions';
import type { AnswerFormat } from '../lib/datasets/resolve-answers';
import { scorePredictions } from '../lib/results/scoring/score-predictions';
import type { VariantSummary } from '../lib/results/scoring/summarise-run';
import type { Place } from './settings/settings';

export interface ScoreOptions extends QuestionSource, Pick<Place, 'notify'> {
  predictions: string;
  /** How the predictions file writes its answers, where that cannot be told from the file. */
  predictionFormat?: AnswerFormat;
}

/** Scores another tool's predictions as vidqa scores its own. */
export async function score(options: ScoreOptions): Promise<VariantSummary> {
  const dataset = await readQuestions(options);
  const { predictions, warnings } = await readPredictions(
    options.predictions,
    dataset.questions,
    options.predictionFormat,
  );
  for (const warning of [...dataset.warnings, ...warnings]) options.notify?.(`Warning: ${warning}`);
  return scorePredictions(dataset, predictions);
}
