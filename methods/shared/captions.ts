import type { Method } from '../../lib/core/method';
import type { Question, Span } from '../../lib/core/question';
import type { Tools } from '../../lib/core/tools';

export type Caption = Span & { text: string };

export type CaptionOptions = {
  clipSeconds: number;
  captionInput: 'frame' | 'frames' | 'clip';
  captionFrames: number;
  captionTokens: number;
};

/** Captions made without the question. Every method asks for them here, so all share them through the cache. */
export function plainCaptions(tools: Tools<'caption'>, clips: Span[], options: CaptionOptions): Promise<Caption[]> {
  return tools.stage('captions', async () => {
    const texts = await tools.caption(clips, {
      template: tools.prompts.caption,
      maxTokens: options.captionTokens,
      input: options.captionInput,
      ...(options.captionInput === 'frames' && { frames: options.captionFrames }),
    });
    return withTexts(clips, texts);
  });
}

function withTexts(spans: Span[], texts: string[]): Caption[] {
  return spans.map((span, index) => ({ ...span, text: oneLine(texts[index] ?? '') }));
}

/** Prompts list one caption a line, so a caption must not bring lines of its own. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function sentencesOf(text: string): string[] {
  return text.trim().split(/(?<=[.!?])\s+|\s*\n\s*/);
}

export function textsOf(captions: readonly { text: string }[]): string[] {
  return captions.map(({ text }) => text);
}

export function listCaptions(captions: readonly { text: string }[]): string {
  return textsOf(captions).join('\n');
}

/** The value of `{tags}`: a sentence on Ego4D's tags where the captions have them, else nothing. */
export function tagsNote(captions: readonly { text: string }[]): string {
  return captions.some(({ text }) => /(?:^| )#[CO]\b/i.test(text))
    ? ' The tag #C marks the person who wears the camera, called C, and #O marks someone else.'
    : '';
}

const CLIP_SECONDS = { default: 1, min: 0.1, fractional: true, about: 'The length of a clip, in seconds' };

export const CAPTION_OPTIONS: NonNullable<Method<CaptionOptions>['options']> = {
  clipSeconds: CLIP_SECONDS,
  captionInput: {
    default: 'frame',
    words: ['frame', 'frames', 'clip'],
    about: "What the captioner sees: a clip's middle frame, several frames, or the clip as a video",
  },
  captionFrames: { default: 4, min: 1, max: 64, about: 'Frames a clip, with captionInput=frames' },
  captionTokens: { default: 60, min: 1, about: 'The most tokens in a caption' },
};

/** For methods that take every second caption of NExT-QA's videos, which IntentQA shares. */
export const THINNED_CAPTION_OPTIONS: typeof CAPTION_OPTIONS = {
  ...CAPTION_OPTIONS,
  clipSeconds: { ...CLIP_SECONDS, on: { nextqa: 2, intentqa: 2 } },
};

export const CAPTION_PROMPT = 'Say in one short sentence who or what is in view and what is happening.';

/** The captioner's captions of single frames. */
export async function frameCaptions(
  tools: Tools<never>,
  times: number[],
  template: string,
  maxTokens: number,
): Promise<Caption[]> {
  const instants = times.map((time) => ({ start: time, end: time }));
  return withTexts(instants, await tools.stage('captions', () => tools.caption(instants, { template, maxTokens })));
}

export const QUESTION_CAPTION_PROMPT = `Describe this picture briefly. Mention whatever in it bears on this question: {question}`;

/** Ego4D's marks of who acts, such as #C. No question has them, so they would only blur a comparison. */
const TAG = /(?<!\S)#[a-z]*(?!\S)/gi;

/** Each choice after the question, as one statement of what the video may show. */
export function statementsOf({ question, choices }: Question): string[] {
  return choices.map((choice) => `${question.trim()} ${choice.trim()}`);
}

/** A row for each caption, of its cosine similarities to `queries`. */
export function captionSimilarities(tools: Tools<never>, captions: string[], queries: string[]): Promise<number[][]> {
  // Servers refuse to embed an empty text.
  return tools.similarity({ texts: captions.map((text) => text.replace(TAG, '').trim() || '-'), to: queries });
}
