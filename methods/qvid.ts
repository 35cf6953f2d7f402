import { defineMethod, joinNeeds } from '../lib/core/method';
import { frameCaptions, listCaptions, QUESTION_CAPTION_PROMPT, textsOf } from './shared/captions';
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
import { frameTimes } from './shared/sampling';

export const qvid = defineMethod<
  AnswerOptions & { frames: number; captionTokens: number },
  'questionCaption' | AnswerPrompt
>({
  name: 'qvid',
  about: 'Captions frames with the question in mind, and answers from the captions alone',

  settle: resolveAnswerBy,

  needs: (options) => joinNeeds({ roles: ['captioner'], videos: true }, answerNeeds(options)),

  async answer(question, tools, options) {
    const { frames, captionTokens } = options;
    const times = frameTimes(tools.span, frames);
    const captions = await frameCaptions(tools, times, tools.prompts.questionCaption, captionTokens);
    const { choice, evidence } = await chooseAnswer(question, tools, options, {
      values: { captions: listCaptions(captions), tags: '' },
      texts: textsOf(captions),
    });
    return { choice, captions: captions.length, evidence: { ...evidence, captions } };
  },

  options: {
    frames: { default: 64, min: 1, max: 1024, about: 'How many evenly spaced frames' },
    captionTokens: { default: 30, min: 1, about: 'The most tokens in a caption' },
    ...ANSWER_OPTIONS,
  },

  prompts: {
    questionCaption: QUESTION_CAPTION_PROMPT,
    letter: LETTER_PROMPT,
    answer: `Here are captions of evenly spaced frames of a video, in time order.

{captions}

${ANSWER_REQUEST}`,
  },
});
