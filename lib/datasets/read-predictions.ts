import { InputError } from '../core/input-error';
import type { Question } from '../core/question';
import { answersById, hasIdAnd } from './answers-by-id';
import { Faults, quoteSome } from './faults';
import { readTable } from './read-table';
import { type AnswerFormat, resolveAnswers } from './resolve-answers';
import type { Table } from './table';

const PREDICTION_COLUMNS = ['prediction', 'pred', 'predicted', 'predicted_answer', 'pred_answer', 'model_answer'];
/** `answer` comes last: it is the label beside a prediction, and the prediction otherwise. */
const COLUMNS = [...PREDICTION_COLUMNS, 'answer'];

/** Predictions as 0-based indices by question id: null where the tool gave none, absent where the file has no row. */
export async function readPredictions(
  path: string,
  questions: readonly Question[],
  answerFormat?: AnswerFormat,
): Promise<{ predictions: Map<string, number | null>; warnings: string[] }> {
  const table = await readTable(path, hasIdAnd(COLUMNS));
  refuseSeveralVariants(table);
  refuseLabels(table);
  const faults = new Faults();
  const { answers, warnings } = answersById(table, COLUMNS, questions, faults);
  const usual = table.columns.has('variant') ? 'index' : undefined;
  const resolved = resolveAnswers(
    answers,
    { file: path, stated: answerFormat, flag: '--prediction-format', usual },
    faults,
  );
  faults.throwIfAny();

  const missing = questions.filter(({ id }) => !resolved.indices.has(id)).map(({ id }) => id);
  if (missing.length > 0) {
    warnings.push(`${path} has no row for ${missing.length} of ${questions.length} questions: ${quoteSome(missing)}.`);
  }
  return { predictions: resolved.indices, warnings: [...warnings, ...resolved.warnings] };
}

function refuseSeveralVariants({ file, rows }: Table): void {
  const variants = [...new Set(rows.map((row) => String(row.cell('variant'))))];
  if (variants.length > 1) {
    throw new InputError(`${file} holds ${variants.length} variants (${quoteSome(variants)}). Keep the rows of one.`);
  }
}

/** A question file would score 100% against itself. */
function refuseLabels({ file, columns }: Table): void {
  const answerIsPrediction = [...PREDICTION_COLUMNS, 'label', 'truth'].some((name) => columns.has(name));
  if (columns.has('question') && columns.has('answer') && !answerIsPrediction) {
    throw new InputError(
      `${file} looks like a question file, where "answer" is the label. Name the column of predictions "prediction".`,
    );
  }
}
