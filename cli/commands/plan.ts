import type { Command } from 'commander';
import type { Plan, PlannedModel, PlanOptions } from '../../api/plan';
import type { PlannedUsage, Range } from '../../api/plan/estimate';
import { number, optionsOf, runFlags } from '../flags';
import { columns, dollars, duration, whole } from '../output/figures';
import { EXIT, print } from '../output/print';
import { usageText } from '../output/status-text';
import { withProgress } from '../with-progress';

export function planCommand(program: Command): void {
  runFlags(program.command('plan').description("a run's calls, tokens, dollars and time, with nothing spent"))
    .option('--pilot <n>', 'really run the first N questions, and estimate from their replies', number)
    .action(async (methods: string, flags) => {
      const { plan } = await import('../../api/plan.js');
      const options = { ...optionsOf<PlanOptions>(flags), methods };
      const planned = await (flags.pilot
        ? withProgress((supervision) => plan({ ...options, ...supervision }))
        : plan(options));
      print(flags, planned, planText);
      if (planned.pilot && planned.pilot.state !== 'completed') process.exitCode = EXIT.paused;
    });
}

function planText(plan: Plan): string {
  const { name, questions, variants, stored, models, seconds, pilot, warnings } = plan;
  const stages = variants.flatMap((variant) => variant.stages.map((stage) => ({ ...stage, variant: variant.name })));
  const guessed = [
    ...new Set(stages.flatMap(({ stage, measured, calls }) => (measured || calls.high === 0 ? [] : stage))),
  ];
  const table = columns(
    [
      ['variant', 'stage', 'stored', 'calls to buy', 'tokens in', 'tokens out', 'cost'],
      ...stages.map((stage) => [stage.variant, stage.stage, whole(stage.stored), ...cells(stage)]),
      ['all', '', whole(stored), ...cells(plan)],
    ],
    2,
  );
  const foot = [
    `Time: ${rangeText(seconds, duration)}`,
    ...models.map(modelText),
    guessed.length > 0 && `Tokens and time are guesses for: ${guessed.join(', ')}. --pilot N measures them.`,
    pilot &&
      `Pilot ${pilot.name}: ${pilot.state}${pilot.reason ? ` (${pilot.reason})` : ''}, ${pilot.questions} questions, ` +
        `${pilot.failed} failed. Spent: ${usageText(pilot.spent)}`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return [`Plan for ${name}: ${whole(questions)} questions`, table, foot.filter(Boolean).join('\n')].join('\n\n');
}

function cells({ calls, inputTokens, outputTokens, dollars: cost }: PlannedUsage): string[] {
  const counts = [calls, inputTokens, outputTokens].map((range) => rangeText(range, whole));
  return [...counts, cost ? rangeText(cost, dollars) : 'unknown'];
}

function modelText({ name, limits, seconds, binds }: PlannedModel): string {
  if (!binds) return `  ${name}: nothing to buy`;
  return `  ${name}: ${rangeText(seconds, duration)}, bound by ${binds} ${whole(limits[binds] ?? 0)}`;
}

function rangeText({ low, expected, high }: Range, format: (value: number) => string): string {
  return format(low) === format(high) ? format(expected) : `${format(expected)} (${format(low)} to ${format(high)})`;
}
