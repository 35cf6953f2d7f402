import type { Evidence } from '../../lib/core/evidence';
import { required } from '../../lib/core/failure';
import { joinNeeds, type Method, type Needs, type Stated } from '../../lib/core/method';
import { middleOf, type Question, type Span } from '../../lib/core/question';
import type { Given, Tools } from '../../lib/core/tools';
import {
  CAPTION_PROMPT,
  type Caption,
  type CaptionOptions,
  oneLine,
  plainCaptions,
  sentencesOf,
} from '../shared/captions';
import { bestIndex, itemAt } from '../shared/lists';
import { clipGrid } from '../shared/sampling';
import {
  clipRelevance,
  RELEVANCE_OPTIONS,
  RELEVANCE_PROMPTS,
  type Relevance,
  type RelevanceOptions,
  relevanceNeeds,
  resolveRelevance,
} from './relevance';

export type BackgroundOptions = RelevanceOptions & { background: 'peak' | 'middle' | 'none' };
export type BackgroundPrompt = keyof typeof BACKGROUND_PROMPTS;

export interface Background {
  /** What follows the captions in a prompt; empty with `background=none`. */
  text: string;
  /** The description's sentences, to compare the choices with. */
  sentences: string[];
  frame?: Evidence['background'];
  notes?: Record<string, number>;
}

const MAX_TOKENS = 200;

/** VideoEvent's background module: one frame, described. `known` is what the calling method has worked out already. */
export async function describeBackground(
  question: Question,
  tools: Tools<BackgroundPrompt>,
  options: BackgroundOptions & CaptionOptions,
  known: { captions?: Caption[]; relevance?: Relevance } = {},
): Promise<Background> {
  if (options.background === 'none') return { text: '', sentences: [] };
  const clips = clipGrid(tools.span, options.clipSeconds);
  if (options.background === 'middle') return describeClip(tools, itemAt(clips, Math.floor(clips.length / 2)));
  const captions = known.captions ?? (await plainCaptions(tools, clips, options));
  const { smoothed, notes } = known.relevance ?? (await clipRelevance(question, tools, captions, options));
  return { ...(await describeClip(tools, itemAt(clips, bestIndex(smoothed)))), notes };
}

async function describeClip(tools: Tools<'background'>, clip: Span): Promise<Background> {
  const time = middleOf(clip);
  const [reply] = await tools.stage('background', () =>
    tools.ask({
      role: 'vision',
      template: tools.prompts.background,
      items: [{ frames: [time] }],
      maxTokens: MAX_TOKENS,
    }),
  );
  const description = oneLine(required(reply));
  return {
    text: `\n\nBackground, from one frame: ${description}`,
    sentences: sentencesOf(description),
    frame: { time, description },
  };
}

/**
 * Only `background=peak` uses relevance scores. Otherwise `relevance=auto` becomes the paper's value, and is unused.
 */
export function resolveBackground<O extends BackgroundOptions>(
  options: O,
  given: Given,
  stated: Stated,
  comparesTexts = true,
): O {
  if (options.background === 'peak') return resolveRelevance(options, given, stated, comparesTexts);
  return options.relevance === 'auto' ? { ...options, relevance: 'rating' } : options;
}

/** The needs of a method that reads plain captions and offers the background. */
export function backgroundNeeds(options: BackgroundOptions): Needs {
  if (options.background === 'none') return { roles: [], captions: true };
  const frame: Needs = { roles: ['vision'], captions: true, videos: true };
  return options.background === 'peak' ? joinNeeds(relevanceNeeds(options), frame) : frame;
}

export const BACKGROUND_OPTIONS: NonNullable<Method<BackgroundOptions>['options']> = {
  background: {
    default: 'none',
    words: ['peak', 'middle', 'none'],
    about: 'The frame that is described as background: of the most relevant clip, of the middle clip, or none',
  },
  ...RELEVANCE_OPTIONS,
};

export const BACKGROUND_PROMPTS = {
  caption: CAPTION_PROMPT,
  ...RELEVANCE_PROMPTS,
  background: `This picture is one frame of a video. Describe it in one brief, factual paragraph.
Begin with the place, its main objects and how they are laid out. Go on to what any people are doing and which objects they handle.
Keep to what can be seen: do not guess at feelings or intentions.`,
};
