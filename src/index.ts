export * from './core/method-api';
export type { Limits, Prices } from './core/model';
export type { Usage } from './core/usage';
export type { CheckedModel } from './evaluation/check/check-model';
export { type Asked, type AskOptions, ask } from './evaluation/commands/ask';
export { type Checked, type CheckOptions, check } from './evaluation/commands/check';
export { type CompareOptions, compare } from './evaluation/commands/compare';
export { type Copied, type CopyOptions, copy } from './evaluation/commands/copy';
export { exportRun } from './evaluation/commands/export';
export { type LimitsOptions, limits, type ModelLimits } from './evaluation/commands/limits';
export { cancel, pause } from './evaluation/commands/pause';
export { type Plan, type PlannedModel, type PlannedStage, type PlanOptions, plan } from './evaluation/commands/plan';
export { type ReportOptions, report, table } from './evaluation/commands/report';
export { type ResumeOptions, resume, retry } from './evaluation/commands/resume';
export { run } from './evaluation/commands/run';
export { type ScoreOptions, score } from './evaluation/commands/score';
export { down, up } from './evaluation/commands/services';
export {
  type Shown,
  type ShownCall,
  type ShownStage,
  type ShownVariant,
  type ShowOptions,
  show,
} from './evaluation/commands/show';
export { type ListedRun, list, status } from './evaluation/commands/status';
export { type RunningWorker, type WorkerOptions, worker } from './evaluation/commands/worker';
export type { Comparison } from './evaluation/compare/compare';
export type { PlannedUsage, Range } from './evaluation/plan/estimate';
export type { RunOptions } from './evaluation/prepare/run-options';
export type { RunStatus } from './evaluation/results/run-status';
export type { VariantSummary } from './evaluation/scoring/summarise-run';
export type { Place } from './evaluation/settings/settings';
