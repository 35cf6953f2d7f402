import type { Spending, StageUsage } from '../../core/outcome';
import type { Role } from '../../core/tools';
import { sumUsage, type Usage } from '../../core/usage';
import { groupBy } from './group-by';
import { sumOf } from './sum-of';

export interface Spent extends Usage {
  /** Replies that were not bought, because the store or an identical request had them. */
  cacheHits: number;
}

export interface StageSummary {
  stage: string;
  role: Role;
  /** What this run really bought. */
  spent: Spent;
  /** What the ended questions would cost if this variant ran alone on an empty store. */
  withEmptyCache: Usage;
}

/** What the run really bought, then what it would cost on an empty store. */
export interface RunUsage extends Spent {
  withEmptyCache: Usage;
  /** The model ids that the server returned. */
  served: Partial<Record<Role, string[]>>;
}

/** One variant's stages, in the order in which its questions take them. */
export function summariseStages(used: readonly StageUsage[], spending: readonly Spending[]): StageSummary[] {
  const keyOf = ({ stage, role }: StageUsage | Spending): string => `${role}/${stage}`;
  const usedByStage = groupBy(used, keyOf);
  const spentByStage = groupBy(spending, keyOf);
  const stages = new Map([...usedByStage.values(), ...spentByStage.values()].flat().map((row) => [keyOf(row), row]));
  return [...stages].map(([key, { stage, role }]) => ({
    stage,
    role,
    spent: sumSpending(spentByStage.get(key) ?? []),
    withEmptyCache: sumOncePerWork(usedByStage.get(key) ?? []),
  }));
}

export function summariseUsage(used: readonly StageUsage[], spending: readonly Spending[]): RunUsage {
  const served = [...groupBy(used, ({ role }) => role)].map(([role, rows]) => [
    role,
    [...new Set(rows.flatMap((row) => row.served))],
  ]);
  return { ...sumSpending(spending), withEmptyCache: sumOncePerWork(used), served: Object.fromEntries(served) };
}

function sumSpending(spending: readonly Spending[]): Spent {
  return { ...sumUsage(spending), cacheHits: sumOf(spending, ({ cacheHits }) => cacheHits) };
}

function sumOncePerWork(used: readonly StageUsage[]): Usage {
  return sumUsage(new Map(used.map((row) => [row.work, row])).values());
}
