import { letterOf } from '../../core/question';
import type { RunResults, VariantResults } from '../stored/run-results';
import type { RunUsage } from './summarise-usage';

const SAME_ANSWER_ALARM = 50;

/** Reasons to doubt a run's figures. */
export function runWarnings({ variants }: RunResults, { served }: RunUsage): string[] {
  const changedModels = Object.entries(served)
    .filter(([, ids]) => ids.length > 1)
    .map(([role, ids]) => `The ${role} model changed during the run: the server named ${ids.join(', ')}.`);
  return [...changedModels, ...variants.flatMap(sameAnswers), ...variants.slice(0, 1).flatMap(hiddenLabels)];
}

function sameAnswers({ variant, rows }: VariantResults): string[] {
  const answers = rows.flatMap(({ outcome }) => outcome?.prediction ?? []).slice(0, SAME_ANSWER_ALARM);
  const [first] = answers;
  if (first === undefined || answers.length < SAME_ANSWER_ALARM || answers.some((other) => other !== first)) return [];
  return [
    `The first ${SAME_ANSWER_ALARM} answers of ${variant.name} are all ${letterOf(first)}. ` +
      'Read a prompt and its reply with "vidqa show": the server may be cutting prompts short.',
  ];
}

function hiddenLabels({ rows }: VariantResults): string[] {
  const labelled = rows.filter(({ question }) => question.label !== null).length;
  if (labelled * 2 >= rows.length) return [];
  if (labelled === 0)
    return ['No question has a label, so there is no accuracy. "vidqa export" writes the predictions.'];
  return [`Most labels are hidden: accuracy is of the ${labelled} questions, out of ${rows.length}, that have one.`];
}
