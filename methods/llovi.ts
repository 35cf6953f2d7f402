import { defineMethod } from '../lib/core/method';
import { clipGrid } from './shared/clip-grid';
import { ANSWER_REQUEST, finalAnswer } from './shared/final-answer';
import {
  type CaptionOptions,
  listCaptions,
  plainCaptions,
  THINNED_CAPTION_OPTIONS,
  tagsNote,
} from './shared/plain-captions';
import { SUMMARY_PROMPT, SUMMARY_WORDS, summarise } from './shared/summarise';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  describeBackground,
  needsWithBackground,
} from './videoevent/background';

type LloviOptions = CaptionOptions & BackgroundOptions & { summary: boolean; summaryWords: number };

export const llovi = defineMethod<LloviOptions, BackgroundPrompt | 'summary' | 'answer'>({
  name: 'llovi',
  about: 'Answers from all the captions in one call, or from a summary of them',

  needs: (options) => needsWithBackground(options, ['reasoner']),

  async answer(question, tools, options) {
    const captions = await plainCaptions(tools, clipGrid(tools.span, options.clipSeconds), options);
    const background = await describeBackground(question, tools, options, { captions });
    const [summary] = options.summary ? await summarise(tools, [captions], options.summaryWords) : [];
    const { choice, explanation } = await finalAnswer(tools, {
      values: {
        captions: (summary ?? listCaptions(captions)) + background.text,
        tags: tagsNote(captions),
      },
    });
    return {
      choice,
      captions: captions.length,
      notes: background.notes,
      evidence: { explanation, captions, background: background.frame },
    };
  },

  options: {
    ...THINNED_CAPTION_OPTIONS,
    summary: { default: false, about: 'Answer from a summary that the question guides' },
    summaryWords: SUMMARY_WORDS,
    ...BACKGROUND_OPTIONS,
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    summary: SUMMARY_PROMPT,
    answer: `Here is what happens in a video, in time order.{tags}

{captions}

${ANSWER_REQUEST}`,
  },
});
