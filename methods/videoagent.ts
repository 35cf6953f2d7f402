import { type FailureCause, QuestionFailure, required } from '../lib/core/failure';
import { defineMethod } from '../lib/core/method';
import { letterOf, type Span } from '../lib/core/question';
import type { TemplateValues } from '../lib/core/template';
import type { Tools, Vector } from '../lib/core/tools';
import {
  CAPTION_OPTIONS,
  type Caption,
  type CaptionOptions,
  plainCaptions,
  tagsNote,
  textsOf,
} from './shared/captions';
import {
  ANSWER_OPTIONS,
  type AnswerOptions,
  type AnswerPrompt,
  type Chosen,
  chooseAnswer,
} from './shared/choose-answer';
import { type EmbeddedClips, embedClips, needsWithEmbeddings, resolveWithEmbeddings } from './shared/embed-clips';
import { ANSWER_REQUEST, QUESTION_BLOCK } from './shared/final-answer';
import { LETTER_PROMPT } from './shared/letter-answer';
import { itemAt, numberedFields, numberedLines } from './shared/lists';
import { clipGrid } from './shared/sampling';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  describeBackground,
} from './videoevent/background';

type VideoAgentOptions = CaptionOptions & BackgroundOptions & AnswerOptions & { firstFrames: number; rounds: number };
type PromptName = BackgroundPrompt | AnswerPrompt | 'sufficiency' | 'search';

/** The unseen clips between two known ones: indices from `from` up to, but without, `to`. */
interface Gap {
  from: number;
  to: number;
}

type FrameQuery = Gap & { description: string };

const SUFFICIENT = 3;
const BAD_REPLIES: readonly FailureCause[] = ['unparsed', 'refused', 'truncated'];

export const videoagent = defineMethod<VideoAgentOptions, PromptName>({
  name: 'videoagent',
  about: 'Answers from five frames, and looks for more frames while it judges the evidence too thin',

  settle: resolveWithEmbeddings,

  needs: needsWithEmbeddings,

  async answer(question, tools, options) {
    const clips = clipGrid(tools.span, options.clipSeconds);
    const background = await describeBackground(question, tools, options);
    let embedded: EmbeddedClips | undefined;

    const answerFrom = async (frames: number[]) => {
      const known = [...new Set(frames)].sort((a, b) => a - b);
      const captions = await plainCaptions(
        tools,
        known.map((clip) => itemAt(clips, clip)),
        options,
      );
      const values = { captions: timedLines(captions) + background.text, tags: tagsNote(captions) };
      const texts = [...textsOf(captions), ...background.sentences];
      return { known, captions, values, ...(await chooseAnswer(question, tools, options, { values, texts })) };
    };

    let latest = await answerFrom(evenlySpaced(clips.length, options.firstFrames));
    let stopped: Record<string, number> | undefined;
    try {
      for (let round = 1; round < options.rounds; round++) {
        const gaps = gapsBetween(latest.known);
        if (gaps.length === 0 || (await sufficiency(tools, latest)) === SUFFICIENT) break;
        const queries = await frameQueries(tools, latest.values, gaps, clips);
        if (queries.length === 0) break;
        embedded ??= await embedClips(tools, clips, options);
        latest = await answerFrom([...latest.known, ...(await findFrames(tools, queries, embedded.vectors))]);
      }
    } catch (error) {
      // A bad later reply must not erase a good answer. A fault of the video or the server still fails the question.
      if (!(error instanceof QuestionFailure && BAD_REPLIES.includes(error.failure.cause))) throw error;
      stopped = { 'questions that kept an earlier answer after an unusable reply': 1 };
    }

    const { choice, evidence, captions } = latest;
    return {
      choice,
      captions: captions.length,
      notes: { ...background.notes, ...embedded?.notes, ...stopped },
      evidence: { ...evidence, captions, background: background.frame },
    };
  },

  options: {
    ...CAPTION_OPTIONS,
    firstFrames: { default: 5, min: 2, about: 'Evenly spaced frames to start from, the first and last among them' },
    rounds: { default: 3, min: 1, max: 10, about: 'The most times that it answers; the last answer is final' },
    ...BACKGROUND_OPTIONS,
    ...ANSWER_OPTIONS,
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    letter: LETTER_PROMPT,
    answer: `Here are captions of a few frames of a video, with their times.{tags}

{captions}

${ANSWER_REQUEST}`,
    sufficiency: `Here are captions of a few frames of a video, with their times.{tags}

{captions}

${QUESTION_BLOCK}

Someone answered {prediction}. {explanation}
Do the captions hold enough to answer the question? Reply with one line:
confidence: 1 if they hold too little, 2 if they hold part of what is needed, 3 if they hold enough`,
    search: `Here are captions of a few frames of a video, with their times.{tags}

{captions}

${QUESTION_BLOCK}

The captions are not enough to answer. These numbered parts of the video are still unseen:
{gaps}

For each part that may help, reply with one line: its number, a colon, and a short description of the frame that you hope to find in it. Leave out the other parts.`,
  },
});

function evenlySpaced(clips: number, count: number): number[] {
  const frames = Math.min(count, clips);
  return Array.from({ length: frames }, (_, index) => Math.round((index * (clips - 1)) / Math.max(1, frames - 1)));
}

function gapsBetween(known: number[]): Gap[] {
  return known.slice(1).flatMap((to, index) => {
    const from = itemAt(known, index) + 1;
    return from < to ? [{ from, to }] : [];
  });
}

async function sufficiency(
  tools: Tools<PromptName>,
  { values, choice, evidence: { explanation = '' } }: Chosen & { values: TemplateValues },
): Promise<number> {
  const [reply] = await tools.stage('sufficiency', () =>
    tools.ask({
      role: 'reasoner',
      template: tools.prompts.sufficiency,
      values: { ...values, prediction: letterOf(choice), explanation },
      reply: { confidence: { kind: 'integer', min: 1, max: SUFFICIENT } },
    }),
  );
  return required(reply).confidence;
}

/** Descriptions of frames that would help. Only the gaps' own numbers are read, so none is out of range. */
async function frameQueries(
  tools: Tools<PromptName>,
  values: TemplateValues,
  gaps: Gap[],
  clips: Span[],
): Promise<FrameQuery[]> {
  const spans = gaps.map(({ from, to }) => `${clock(itemAt(clips, from))} to ${clock(itemAt(clips, to))}`);
  const [reply] = await tools.stage('search', () =>
    tools.ask({
      role: 'reasoner',
      template: tools.prompts.search,
      values: { ...values, gaps: numberedLines(spans) },
      reply: numberedFields(gaps.length, { kind: 'text', maxWords: 12 }),
    }),
  );
  const lines = required(reply);
  return gaps.flatMap((gap, index) => {
    const description = lines[index + 1];
    return description && !/^(?:none|nothing|n\/a|skip)\W*$/i.test(description) ? [{ ...gap, description }] : [];
  });
}

async function findFrames(tools: Tools<PromptName>, queries: FrameQuery[], vectors: Vector[]): Promise<number[]> {
  const matches = await tools.stage('embeddings', async () => {
    const wanted = await tools.embed({ texts: queries.map(({ description }) => description) });
    return tools.nearest(
      queries.map(({ from, to }, index) => ({ to: itemAt(wanted, index), among: vectors.slice(from, to) })),
    );
  });
  return matches.map(({ index }, query) => itemAt(queries, query).from + index);
}

function timedLines(captions: Caption[]): string {
  return captions.map((caption) => `At ${clock(caption)}: ${caption.text}`).join('\n');
}

function clock({ start }: Span): string {
  return `${Number(start.toFixed(1))} s`;
}
