import type { Span } from '../../core/question';
import { meanOrNull, sumOf } from '../../core/statistics';
import { isCorrect, isScorable, type ScoredRow } from './scored-row';

/** The annotated moments that answer each question, by its id. */
export type EvidenceSpans = ReadonlyMap<string, readonly Span[]>;

/** NExT-GQA's measures, as fractions. IoP is the intersection over the prediction; IoU, over the union. */
export interface Grounding {
  /** The ended questions that have evidence spans. One without moments scores 0. */
  questions: number;
  meanIoP: number;
  meanIoU: number;
  /** The share of questions whose IoP is at least 0.5. */
  ioPAtHalf: number;
  ioUAtHalf: number;
  /** Acc@GQA: the share that are right and have an IoP of at least 0.5. Null without labels. */
  groundedAccuracy: number | null;
}

/** Undefined where there is nothing to score: no question has evidence spans, or the method names no moments. */
export function scoreGrounding(rows: readonly ScoredRow[], evidenceSpans: EvidenceSpans): Grounding | undefined {
  const scored = rows.flatMap((row) => {
    const spans = evidenceSpans.get(row.question.id);
    if (!row.outcome || !spans?.length) return [];
    const moments = row.outcome.moments ?? [];
    const overlaps = spans.map((span) => overlap(moments, span));
    return [
      { row, ioP: Math.max(...overlaps.map(({ ioP }) => ioP)), ioU: Math.max(...overlaps.map(({ ioU }) => ioU)) },
    ];
  });
  if (!scored.some(({ row }) => row.outcome?.moments)) return undefined;

  const count = scored.length;
  return {
    questions: count,
    meanIoP: sumOf(scored, ({ ioP }) => ioP) / count,
    meanIoU: sumOf(scored, ({ ioU }) => ioU) / count,
    ioPAtHalf: scored.filter(({ ioP }) => ioP >= 0.5).length / count,
    ioUAtHalf: scored.filter(({ ioU }) => ioU >= 0.5).length / count,
    groundedAccuracy: meanOrNull(
      scored.filter(({ row }) => isScorable(row)).map(({ row, ioP }) => Number(isCorrect(row) && ioP >= 0.5)),
    ),
  };
}

/** Several moments count as their union, so that a method gains nothing by naming many. */
function overlap(moments: readonly Span[], truth: Span): { ioP: number; ioU: number } {
  const union = unite(moments);
  const predicted = sumOf(union, ({ start, end }) => end - start);
  if (predicted === 0) {
    const inside = meanOrNull(union.map(({ start }) => Number(truth.start <= start && start <= truth.end)));
    return { ioP: inside ?? 0, ioU: 0 };
  }
  const shared = sumOf(union, ({ start, end }) => Math.max(0, Math.min(end, truth.end) - Math.max(start, truth.start)));
  return { ioP: shared / predicted, ioU: shared / (predicted + (truth.end - truth.start) - shared) };
}

function unite(spans: readonly Span[]): Span[] {
  const union: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = union.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else union.push({ start, end });
  }
  return union;
}
