import binomialCdf from '@stdlib/stats-base-dists-binomial-cdf';
import { InputError } from '../../core/input-error';
import type { Benchmark } from '../../core/question';
import { differenceInterval, type Interval } from '../scoring/intervals';
import { pickVariant } from '../scoring/pick-variant';
import { type Predictions, predictedOutcome } from '../scoring/score-predictions';
import { type Score, scoreRows } from '../scoring/score-rows';
import { isCorrect, isScorable, type ScoredRow } from '../scoring/scored-row';
import type { RunResults } from '../stored/run-results';
import { differingSettings, type RunVariant, type SettingDifference } from './differing-settings';
import { type DifferingStage, firstDifferingStage } from './first-differing-stage';

/** A run's variant, which needs no name where it is the only one, or another tool's predictions. */
export type Side = { results: RunResults; variant?: string } | { name: string; predictions: Predictions };

export interface Comparison {
  /** Each side's score on the compared questions. */
  a: Score & { name: string; departures: string[] };
  b: Score & { name: string; departures: string[] };
  benchmark: Benchmark;
  split: string | null;
  /** How many questions are compared: those that have a label and have ended on both sides. */
  questions: number;
  /** Null where the sides have the same questions; otherwise how many of each side's are left out. */
  overlap: { leftOutOfA: number; leftOutOfB: number } | null;
  /** B's accuracy minus A's. */
  difference: number;
  interval: Interval;
  /** McNemar's exact test, two-sided. Unlike the interval, it takes the questions as independent. */
  pValue: number;
  /** The ids of the questions that B got right and A did not, and the reverse. */
  gained: string[];
  lost: string[];
  /** Empty unless both sides are runs. */
  settings: SettingDifference[];
  firstDifferingStage: DifferingStage | null;
  /** What a reader has to know, such as that this is an overlap. */
  warnings: string[];
}

interface ScoredSide {
  name: string;
  rows: Map<string, ScoredRow>;
  /** How many questions it has answers for, those that have no place in `rows` included. */
  size: number;
}

export function compareSides(a: Side, b: Side, { overlap = false }: { overlap?: boolean } = {}): Comparison {
  const [runA, runB] = [runOf(a), runOf(b)];
  const reference = runA ?? runB;
  if (!reference) {
    throw new InputError('A predictions file has no labels, so one side must be a run. "vidqa score" scores one file.');
  }
  const [left, right] = [scoreSide(a, runA ?? reference), scoreSide(b, runB ?? reference)];
  const pairs = pairUp(left, right);
  const leftOut = { leftOutOfA: left.size - pairs.length, leftOutOfB: right.size - pairs.length };
  const isOverlap = leftOut.leftOutOfA + leftOut.leftOutOfB > 0;
  const sizes = `${left.name} has ${left.size} scored questions and ${right.name} has ${right.size}`;
  if (pairs.length === 0)
    throw new InputError(`${sizes}, with none in common. Compare runs on the same labelled questions.`);
  if (isOverlap && !overlap) {
    throw new InputError(
      `The sides have different questions: ${sizes}. Add --overlap to compare the ${pairs.length} in common.`,
    );
  }

  const changes = pairs.map(([rowA, rowB]) => ({
    ...rowA.question,
    value: Number(isCorrect(rowB)) - Number(isCorrect(rowA)),
  }));
  const idsOf = (sign: number): string[] => changes.filter(({ value }) => value === sign).map(({ id }) => id);
  const [gained, lost] = [idsOf(1), idsOf(-1)];
  const { benchmark, split } = reference.manifest.data;
  const partial = [runA, runB].some((run) => run?.rows.some(({ outcome }) => !outcome));
  return {
    a: {
      name: left.name,
      departures: runA?.variant.departures ?? [],
      ...scoreRows(
        pairs.map(([row]) => row),
        benchmark,
      ),
    },
    b: {
      name: right.name,
      departures: runB?.variant.departures ?? [],
      ...scoreRows(
        pairs.map(([, row]) => row),
        benchmark,
      ),
    },
    benchmark,
    split,
    questions: pairs.length,
    overlap: isOverlap ? leftOut : null,
    difference: (gained.length - lost.length) / pairs.length,
    interval: differenceInterval(changes),
    pValue: mcnemar(lost.length, gained.length),
    gained,
    lost,
    settings: runA && runB ? differingSettings(runA, runB) : [],
    firstDifferingStage:
      runA && runB
        ? firstDifferingStage(
            runA.rows,
            runB.rows,
            changes.map(({ id }) => id),
          )
        : null,
    warnings: [
      ...(isOverlap ? [`Overlap only: the figures are of the ${pairs.length} questions in common. ${sizes}.`] : []),
      ...(partial ? ['Partial: pending questions are not compared.'] : []),
    ],
  };
}

function runOf(side: Side): RunVariant | undefined {
  return 'results' in side
    ? { ...pickVariant(side.results, side.variant), manifest: side.results.manifest }
    : undefined;
}

/** `run` supplies the labels: it is the side's own run or, where the side is a predictions file, the other side's. */
function scoreSide(side: Side, run: RunVariant): ScoredSide {
  const byId = (rows: ScoredRow[]): Map<string, ScoredRow> =>
    new Map(rows.filter(isScorable).map((row) => [row.question.id, row]));
  if ('results' in side) {
    const rows = byId(run.rows);
    return { name: `${run.manifest.name}/${run.variant.name}`, rows, size: rows.size };
  }
  const { name, predictions } = side;
  const known = run.rows.filter(({ question }) => predictions.has(question.id));
  const rows = byId(known.map(({ question }) => ({ question, outcome: predictedOutcome(question, predictions) })));
  return { name, rows, size: rows.size + predictions.size - known.length };
}

function pairUp(left: ScoredSide, right: ScoredSide): [ScoredRow, ScoredRow][] {
  return [...left.rows].flatMap(([id, row]): [ScoredRow, ScoredRow][] => {
    const other = right.rows.get(id);
    if (!other) return [];
    if (row.question.label !== other.question.label || row.question.video !== other.question.video) {
      throw new InputError(
        `Question "${id}" has another label or video in ${left.name} than in ${right.name}, so it is not the same ` +
          'question. Compare runs on the same question file.',
      );
    }
    return [[row, other]];
  });
}

/**
 * The two-sided p-value of McNemar's exact test, from how many questions only one side, or only the other, got right.
 */
export function mcnemar(onlyA: number, onlyB: number): number {
  return onlyA === onlyB ? 1 : Math.min(1, 2 * binomialCdf(Math.min(onlyA, onlyB), onlyA + onlyB, 0.5));
}
