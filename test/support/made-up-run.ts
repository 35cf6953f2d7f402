import type { Control } from '../../lib/core/control';
import type { FailureCause } from '../../lib/core/failure';
import type { Manifest, RunData, Variant } from '../../lib/core/manifest';
import type { Detail, Outcome, Spending, StageUsage } from '../../lib/core/outcome';
import type { LabelledQuestion } from '../../lib/core/question';
import type { RunResults } from '../../lib/results/stored/run-results';
import { type OutcomePage, outcomeKey, PAGE_SIZE, RunStore } from '../../lib/store/runs/run-store';
import type { Store } from '../../lib/store/store';

export interface MadeUpVariant extends Partial<Variant> {
  /** Undefined leaves the question pending. */
  outcome(question: LabelledQuestion, index: number): Outcome | undefined;
  detail?(question: LabelledQuestion, index: number): Partial<Detail>;
}

export interface MadeUpRun {
  name?: string;
  data?: Partial<RunData>;
  model?: string;
  questions: LabelledQuestion[];
  variants: MadeUpVariant[];
  spending?: Spending[];
}

export function madeUpQuestions(count: number, change = (_index: number): Partial<LabelledQuestion> => ({})) {
  return Array.from(
    { length: count },
    (_, index): LabelledQuestion => ({
      id: `q${index}`,
      video: `v${index}`,
      question: `What happens in part ${index}?`,
      choices: ['cooking', 'painting', 'reading', 'sewing', 'digging'],
      label: index % 5,
      ...change(index),
    }),
  );
}

export const answered = (prediction: number, more: Partial<Outcome> = {}): Outcome => ({
  state: 'answered',
  prediction,
  usage: [],
  round: 0,
  ...more,
});

export const marked = ({ label, choices }: LabelledQuestion, right: boolean, more?: Partial<Outcome>) =>
  answered(((label ?? 0) + (right ? 0 : 1)) % choices.length, more);

export const failed = (cause: FailureCause = 'unparsed', message = 'The reply names no choice.'): Outcome => ({
  state: 'failed',
  prediction: null,
  failure: { cause, message },
  usage: [],
  round: 0,
});

export const stageUsage = (stage: string, work: string, more: Partial<StageUsage> = {}): StageUsage => ({
  stage,
  work,
  role: 'reasoner',
  served: ['model-1'],
  calls: 1,
  inputTokens: 100,
  outputTokens: 10,
  dollars: 0.5,
  seconds: 2,
  ...more,
});

/** The run as `readRunResults` would give it. */
export function madeUpResults({
  name = 'made-up',
  data,
  model = 'model',
  questions,
  variants,
  spending = [],
}: MadeUpRun): RunResults {
  const manifest: Manifest = {
    name,
    createdAt: '2026-01-01T00:00:00.000Z',
    vidqaVersion: '0.1.0',
    data: { benchmark: 'custom', split: null, file: 'q.jsonl', size: questions.length, questionsHash: 'hash', ...data },
    variants: variants.map(({ outcome: _outcome, detail: _detail, ...variant }) => ({
      name: 'videoevent',
      method: 'videoevent',
      options: {},
      prompts: {},
      roles: ['reasoner'],
      readsCaptions: true,
      readsVideos: false,
      examples: [],
      ...variant,
    })),
    models: { reasoner: { name: model, key: model, identity: { id: model, temperature: 0 } } },
    given: { videos: false, captions: true, frameEmbeddings: false, rawLogits: false },
    frameSize: 448,
  };
  const control: Control = {
    epoch: 0,
    count: questions.length,
    prices: {},
    batch: [],
    offline: false,
    window: 8,
  };
  const rowsOf = (variant: Variant, at: number) =>
    questions
      .map((question, index) => ({
        index,
        question: indexed(question),
        outcome: variants[at]!.outcome(question, index),
      }))
      .filter(({ question }) => !variant.examples.includes(question.id));
  return {
    manifest,
    control,
    spending,
    variants: manifest.variants.map((variant, index) => ({ index, variant, rows: rowsOf(variant, index) })),
  };
}

const indexed = ({ id, video, type, label, choices }: LabelledQuestion) => ({
  id,
  video,
  type,
  label,
  choiceCount: choices.length,
});

export async function writeMadeUpRun(store: Store, spec: MadeUpRun): Promise<RunStore> {
  const { manifest, control, variants, spending } = madeUpResults(spec);
  const run = new RunStore(store, manifest.name);
  const unsynced = { sync: false };
  await run.manifest.put(manifest, unsynced);
  await run.control.put(control, unsynced);
  await run.index.put(spec.questions.map(indexed), unsynced);
  await run.meter('worker').put({ spending, dollars: 0, claim: 0 }, unsynced);

  for (let page = 0; page * PAGE_SIZE < spec.questions.length; page++) {
    const [from, to] = [page * PAGE_SIZE, (page + 1) * PAGE_SIZE];
    await run.questions(page).put({ questions: spec.questions.slice(from, to), tracks: [] }, unsynced);
    const outcomes: OutcomePage = {};
    for (const { index: variant, rows } of variants) {
      for (const { index, outcome } of rows) {
        if (index < from || index >= to || !outcome) continue;
        const place = { question: index, variant };
        outcomes[outcomeKey(place)] = outcome;
        const labelled = spec.questions[index]!;
        const { label: _label, ...question } = labelled;
        const detail = spec.variants[variant]!.detail?.(labelled, index);
        if (detail)
          await run.detail(place).put({ question, span: { start: 0, end: 180 }, steps: [], ...detail }, unsynced);
      }
    }
    await run.outcomes(page).put(outcomes, unsynced);
  }
  return run;
}
