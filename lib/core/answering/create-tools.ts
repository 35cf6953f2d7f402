import { captionAt } from '../caption-track';
import { QuestionFailure, type Result, required } from '../failure';
import { middleOf, type Span } from '../question';
import type { ReplyFormat } from '../reply-format';
import type { Sample } from '../sample';
import { type CallStep, type EmbedStep, MISSING, type Origin, type OrMissing, type Steps } from '../steps';
import { mentionsQuestion, placeholdersOf, questionValues } from '../template';
import type { CaptionSettings, LetterScores, PromptItem, Prompts, Role, Tools, Vector } from '../tools';
import { inParts } from './in-parts';
import type { MediaSupply } from './media-supply';
import type { Trace } from './trace';

/** Tells which stage the running code is in, also where several stages run at once. */
export interface Stages {
  current(): string | undefined;
  within<T>(name: string, work: () => Promise<T>): Promise<T>;
}

export interface ToolDeps {
  sample: Sample;
  span: Span;
  steps: Steps;
  stages: Stages;
  media: MediaSupply;
  trace: Trace;
}

const MAX_REPAIRS = 5;

export function originOf({ ref, variant }: Sample, stage: string): Origin {
  return { run: ref.run, variant: variant.name, order: ref.question, stage };
}

/** A method's verbs, in terms of durable steps. */
export function createTools({ sample, span, steps, stages, media, trace }: ToolDeps): Tools {
  const { question, variant } = sample;
  const ofQuestion = questionValues(question);
  const embeddings: (() => Promise<unknown>)[] = [];

  function modelStep(role: Role, aboutQuestion: boolean): Origin & { role: Role; model: string; scope: string } {
    const model = variant.roles.includes(role) ? sample.models[role] : undefined;
    if (!model)
      throw new QuestionFailure('method error', `The method calls the ${role}, but its needs() leaves it out.`);
    const scope = aboutQuestion ? `${question.video}\n${question.question}` : question.video;
    return { ...originOf(sample, stages.current() ?? role), role, model, scope };
  }

  async function call<T>(prompts: Prompts, reading: Pick<CallStep, 'reply' | 'letters'>): Promise<Result<T>[]> {
    const { role, template, maxTokens } = prompts;
    const base = modelStep(role, mentionsQuestion(template));
    const origin = originOf(sample, base.stage);
    const located = await media.locate(origin, prompts.items ?? [{}]);
    const values: Record<string, string> = {};
    for (const name of placeholdersOf(template)) {
      const value = prompts.values?.[name] ?? ofQuestion[name];
      if (typeof value === 'string') values[name] = value;
      else if (located.items.some((item) => typeof item.values?.[name] !== 'string')) {
        throw new QuestionFailure('method error', `A prompt has the placeholder {${name}}, and no text for it.`);
      }
    }
    const common = {
      ...base,
      ...reading,
      footage: located.footage,
      template,
      values,
      maxTokens,
      round: sample.ref.round,
    };

    await media.supply(origin, located.items, false);
    return inParts(located.items, common, async (items) => {
      const step: CallStep = { ...common, items };
      trace.begin(step);
      const { results, bill } = await repairing(
        () => steps.call(step),
        () => media.supply(origin, items, true),
      );
      trace.bill(step, bill);
      return results as Result<T>[];
    });
  }

  async function caption(spans: Span[], settings: CaptionSettings): Promise<string[]> {
    const { template, maxTokens } = settings;
    const track = sample.captions;
    if (track && !mentionsQuestion(template)) return spans.map(({ start }) => captionAt(track, start));
    const items = spans.map((clip) => captionerInput(clip, settings));
    return (await call<string>({ role: 'captioner', template, maxTokens, items }, {})).map(required);
  }

  async function embed(input: { frames: number[] } | { texts: string[] }): Promise<Vector[]> {
    const base = modelStep('embedder', false);
    const origin = originOf(sample, base.stage);
    const located = await media.locate(origin, 'frames' in input ? [{ frames: input.frames }] : []);
    const inputs: EmbedStep['inputs'] =
      'texts' in input
        ? input.texts.map((text) => ({ text }))
        : (located.items[0]?.frames ?? []).map((frame) => ({ frame }));

    await media.supply(origin, located.items, false);
    return inParts(inputs, base, async (part) => {
      const step: EmbedStep = { ...base, footage: located.footage, inputs: part };
      const take = (): ReturnType<Steps['embed']> => steps.embed(step);
      const embedPart = () => repairing(take, () => media.supply(origin, located.items, true));
      trace.begin(step);
      embeddings.push(embedPart);
      const { vectors, bill } = await embedPart();
      trace.bill(step, bill);
      return vectors;
    });
  }

  function similarity({ texts, to }: { texts: string[]; to: string[] }): Promise<number[][]> {
    const base = modelStep('embedder', false);
    return inParts(texts, { base, to }, async (part) => {
      const step: EmbedStep = { ...base, inputs: [...to, ...part].map((text) => ({ text })), queries: to.length };
      trace.begin(step);
      const { similarities = [], bill } = await repairing(() => steps.embed(step), embedAgain);
      trace.bill(step, bill);
      return similarities;
    });
  }

  async function embedAgain(): Promise<void> {
    for (const embedPart of embeddings) await embedPart();
  }

  return {
    span,
    given: sample.given,
    prompts: variant.prompts,
    examples: sample.examples,
    caption,
    ask: (({ reply, ...prompts }: Prompts & { reply?: ReplyFormat }) =>
      call(prompts, { reply: reply && { format: reply, choices: question.choices } })) as Tools['ask'],
    weigh: ({ letters, ...prompts }) => call<LetterScores>(prompts, { letters }),
    embed,
    similarity,
    cluster(jobs) {
      const base = { ...modelStep('embedder', false), seed: question.id };
      return inParts(jobs, base, (part) => repairing(() => steps.cluster({ ...base, jobs: part }), embedAgain));
    },
    nearest(jobs) {
      const base = modelStep('embedder', false);
      return inParts(jobs, base, (part) => repairing(() => steps.nearest({ ...base, jobs: part }), embedAgain));
    },
    stage: (name, work) => stages.within(name, work),
  };
}

function captionerInput(clip: Span, { input = 'frame', frames = 4 }: CaptionSettings): PromptItem {
  if (input === 'clip') return { clip };
  if (input === 'frame') return { frames: [middleOf(clip)] };
  return {
    frames: Array.from({ length: frames }, (_, at) => clip.start + ((at + 0.5) / frames) * (clip.end - clip.start)),
  };
}

/** Takes a step, and makes its inputs again where the store has lost them. */
async function repairing<T>(step: () => Promise<OrMissing<T>>, repair: () => Promise<void>): Promise<T> {
  for (let repairs = 0; repairs < MAX_REPAIRS; repairs++) {
    const result = await step();
    if (result !== MISSING) return result;
    await repair();
  }
  throw new QuestionFailure('method error', 'A frame or vector is not in the store, even after being made again.');
}
