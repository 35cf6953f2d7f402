import { letterOf } from '../../core/question';
import type { ListedAnswer, PageData, Verdict } from '../page-data';
import { element } from './element';

const SIGNS: Record<Verdict, string> = {
  right: ' ✓',
  wrong: ' ✗',
  failed: 'failed',
  pending: 'pending',
  unlabelled: '',
};

export function answerChip({ system, verdict, prediction }: ListedAnswer, { systems }: PageData): HTMLElement {
  const letter = prediction === null ? '' : letterOf(prediction);
  return element(`span.chip.${verdict}`, { title: `${systems[system]?.name}: ${verdict}` }, letter + SIGNS[verdict]);
}
