import type { Control } from '../lib/core/control';
import type { Evidence } from '../lib/core/evidence';
import type { Failure } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import type { Manifest } from '../lib/core/manifest';
import type { Detail } from '../lib/core/outcome';
import type { Question } from '../lib/core/question';
import { sampleWorkflowId } from '../lib/core/sample';
import type { CallValue } from '../lib/core/steps';
import type { Role } from '../lib/core/tools';
import type { Reply } from '../lib/models/reply';
import { readReplyCache } from '../lib/models/reply-cache';
import { pickVariant } from '../lib/results/scoring/pick-variant';
import { readRunResults } from '../lib/results/stored/run-results';
import { storedCalls } from '../lib/results/stored/stored-calls';
import { readStoredQuestion } from '../lib/results/stored/stored-questions';
import type { RunStore } from '../lib/store/runs/run-store';
import { nearestName } from './settings/nearest-name';
import type { Place } from './settings/settings';
import { withRun } from './settings/with-run';

export interface ShowOptions extends Place {
  variant?: string;
  stage?: string;
}

export interface ShownCall {
  /** The frames and clips that went with the prompt, by their keys in the store. */
  footage: string[];
  /** `reply` is null where the store has none. An embedding's numbers are left out. */
  attempts: { prompt: string; reply: Reply | null }[];
  /** What was read from the last reply, or why nothing could be. */
  value: CallValue | null;
  failure: Failure | null;
}

export interface ShownStage {
  stage: string;
  role: Role;
  model: string;
  calls: ShownCall[];
}

export interface ShownVariant {
  name: string;
  departures: string[];
  /** `example`: the variant sees this question solved, and is not asked it. */
  state: 'answered' | 'failed' | 'pending' | 'example';
  prediction: number | null;
  failure: Failure | null;
  evidence: Evidence;
  /** The question's page in the Temporal UI. */
  link: string | null;
  /** In order. A stage that the method came back to appears again. */
  stages: ShownStage[];
}

export interface Shown {
  question: Question;
  label: number | null;
  variants: ShownVariant[];
}

/** One question of a run: its stages, with the exact prompts and the raw replies. */
export function show(name: string, questionId: string, options: ShowOptions = {}): Promise<Shown> {
  return withRun(name, options, async ({ run }) => {
    const results = await readRunResults(run);
    const ids = ((await run.index.get()) ?? []).slice(0, results.control.count).map(({ id }) => id);
    const index = ids.indexOf(questionId);
    const stored = index < 0 ? undefined : await readStoredQuestion(run, index);
    if (!stored) {
      throw new InputError(
        `The run "${name}" has no question "${questionId}". Give an id, such as ${ids[0]}; "vidqa export ${name}" lists them.`,
      );
    }
    const { label, source: _source, track: _track, ...question } = stored;

    const variants: ShownVariant[] = [];
    for (const each of options.variant === undefined ? results.variants : [pickVariant(results, options.variant)]) {
      const row = each.rows.find((found) => found.index === index);
      const detail = row?.outcome && (await run.detail({ question: index, variant: each.index }).get());
      variants.push({
        name: each.variant.name,
        departures: each.variant.departures ?? [],
        state: row ? (row.outcome?.state ?? 'pending') : 'example',
        prediction: row?.outcome?.prediction ?? null,
        failure: row?.outcome?.failure ?? null,
        evidence: detail?.evidence ?? {},
        link: row ? sampleLink(results.control, each.variant.name, questionId) : null,
        stages: await stagesOf(run, results.manifest, detail?.steps ?? []),
      });
    }
    return { question, label, variants: options.stage === undefined ? variants : onlyStage(variants, options.stage) };
  });
}

function sampleLink({ link, workflowId }: Control, variant: string, questionId: string): string | null {
  if (!link || !workflowId) return null;
  const page = encodeURIComponent(sampleWorkflowId(workflowId, variant, questionId));
  return link.slice(0, link.lastIndexOf('/') + 1) + page;
}

async function stagesOf({ store }: RunStore, manifest: Manifest, steps: Detail['steps']): Promise<ShownStage[]> {
  const stages: ShownStage[] = [];
  for (const step of steps) {
    const { stage, role } = step;
    const { replies } = await readReplyCache(store, step);
    const calls = storedCalls(step, manifest, replies).map(({ attempts, result }) => ({
      footage: attempts[0]?.request.footage ?? [],
      attempts: attempts.map(({ request, reply = null }) => ({
        prompt: request.prompt,
        reply: reply && 'inputs' in step ? { ...reply, text: '' } : reply,
      })),
      value: result?.value ?? null,
      failure: result?.failure ?? null,
    }));
    const last = stages.at(-1);
    if (last?.stage === stage && last.role === role) last.calls.push(...calls);
    else stages.push({ stage, role, model: manifest.models[role]?.name ?? '', calls });
  }
  return stages;
}

function onlyStage(variants: ShownVariant[], wanted: string): ShownVariant[] {
  const names = [...new Set(variants.flatMap(({ stages }) => stages.map(({ stage }) => stage)))];
  if (!names.includes(wanted))
    throw new InputError(`--stage: this question has no stage "${wanted}". ${nearestName(wanted, names)}`);
  return variants.map((variant) => ({ ...variant, stages: variant.stages.filter(({ stage }) => stage === wanted) }));
}
