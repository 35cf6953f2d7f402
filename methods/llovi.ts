import { defineMethod, joinNeeds } from '../lib/core/method';
import {
  type CaptionOptions,
  listCaptions,
  plainCaptions,
  sentencesOf,
  THINNED_CAPTION_OPTIONS,
  tagsNote,
  textsOf,
} from './shared/captions';
import {
  ANSWER_OPTIONS,
  type AnswerOptions,
  type AnswerPrompt,
  answerNeeds,
  chooseAnswer,
  resolveAnswerBy,
} from './shared/choose-answer';
import { ANSWER_REQUEST } from './shared/final-answer';
import { LETTER_PROMPT } from './shared/letter-answer';
import { clipGrid } from './shared/sampling';
import { SUMMARY_PROMPT, SUMMARY_WORDS, summarise } from './shared/summarise';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  backgroundNeeds,
  describeBackground,
  resolveBackground,
} from './videoevent/background';

type LloviOptions = CaptionOptions & BackgroundOptions & AnswerOptions & { summary: boolean; summaryWords: number };

export const llovi = defineMethod<LloviOptions, BackgroundPrompt | 'summary' | AnswerPrompt>({
  name: 'llovi',
  about: 'Answers from all the captions in one call, or from a summary of them',

  settle: (options, ...run) => resolveAnswerBy(resolveBackground(options, ...run), ...run),

  needs: (options) =>
    joinNeeds({ roles: options.summary ? ['reasoner'] : [] }, backgroundNeeds(options), answerNeeds(options)),

  async answer(question, tools, options) {
    const captions = await plainCaptions(tools, clipGrid(tools.span, options.clipSeconds), options);
    const background = await describeBackground(question, tools, options, { captions });
    const [summary] = options.summary ? await summarise(tools, [captions], options.summaryWords) : [];
    const { choice, evidence } = await chooseAnswer(question, tools, options, {
      values: {
        captions: (summary ?? listCaptions(captions)) + background.text,
        tags: tagsNote(captions),
      },
      texts: [...(summary ? sentencesOf(summary) : textsOf(captions)), ...background.sentences],
    });
    return {
      choice,
      captions: captions.length,
      notes: background.notes,
      evidence: { ...evidence, captions, background: background.frame },
    };
  },

  options: {
    ...THINNED_CAPTION_OPTIONS,
    summary: { default: false, about: 'Answer from a summary that the question guides' },
    summaryWords: SUMMARY_WORDS,
    ...BACKGROUND_OPTIONS,
    ...ANSWER_OPTIONS,
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    summary: SUMMARY_PROMPT,
    letter: LETTER_PROMPT,
    answer: `Here is what happens in a video, in time order.{tags}

{captions}

${ANSWER_REQUEST}`,
  },
});
