import type { StageUsage } from '../../core/outcome';
import type { ResultRow } from '../stored/run-results';

export interface DifferingStage {
  stage: string;
  /** How many of the compared questions made other requests in it. */
  questions: number;
}

/**
 * The earliest stage in which two variants sent different requests for the same question. Null where they never did.
 */
export function firstDifferingStage(
  a: readonly ResultRow[],
  b: readonly ResultRow[],
  ids: readonly string[],
): DifferingStage | null {
  const [ofA, ofB] = [usageById(a), usageById(b)];
  const pairs = ids.map((id) => [ofA.get(id) ?? [], ofB.get(id) ?? []] as const);

  for (const stage of stagesInOrder(pairs.flat())) {
    const questions = pairs.filter(([left, right]) => workIn(left, stage) !== workIn(right, stage)).length;
    if (questions > 0) return { stage, questions };
  }
  return null;
}

function usageById(rows: readonly ResultRow[]): Map<string, StageUsage[] | undefined> {
  return new Map(rows.map(({ question, outcome }) => [question.id, outcome?.usage]));
}

function workIn(usage: readonly StageUsage[], stage: string): string {
  return usage
    .flatMap((row) => (row.stage === stage ? [row.work] : []))
    .sort()
    .join();
}

/** Orders the stages by their latest position in any question, so the order holds where one side skips a stage. */
function stagesInOrder(usages: readonly StageUsage[][]): string[] {
  const places = new Map<string, number>();
  for (const usage of usages) {
    for (const [place, stage] of [...new Set(usage.map((row) => row.stage))].entries()) {
      places.set(stage, Math.max(place, places.get(stage) ?? 0));
    }
  }
  return [...places].sort(([, first], [, second]) => first - second).map(([stage]) => stage);
}
