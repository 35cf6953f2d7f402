import { defineMethod } from '../lib/core/method';
import {
  ANSWER_OPTIONS,
  type AnswerOptions,
  type AnswerPrompt,
  answerNeeds,
  chooseAnswer,
  resolveAnswerBy,
} from './shared/choose-answer';
import { ANSWER_REQUEST } from './shared/final-answer';
import { letterPrompt } from './shared/letter-answer';

export const blind = defineMethod<AnswerOptions, AnswerPrompt>({
  name: 'blind',
  about: 'Shows the question alone, to tell how much of a score needs no video',

  // There are no captions to compare the choices with.
  settle: (options, given, stated) => resolveAnswerBy(options, given, stated, false),

  needs: answerNeeds,

  async answer(question, tools, options) {
    const { choice, evidence } = await chooseAnswer(question, tools, options, { texts: [] });
    return { choice, captions: 0, evidence };
  },

  options: {
    answerBy: {
      ...ANSWER_OPTIONS.answerBy,
      words: ['auto', 'text', 'letter'],
      about: "A written reply, or the letters' probabilities",
    },
  },

  prompts: {
    letter: letterPrompt('You cannot see the video, so go by what is most plausible.'),
    answer: `This question is about a video that you cannot see. Go by what is most plausible.

${ANSWER_REQUEST}`,
  },
});
