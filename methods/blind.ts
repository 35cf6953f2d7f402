import { defineMethod } from '../lib/core/method';
import { ANSWER_REQUEST, finalAnswer } from './shared/final-answer';

export const blind = defineMethod({
  name: 'blind',
  about: 'Shows the question alone, to tell how much of a score needs no video',

  needs: () => ({ roles: ['reasoner'] }),

  async answer(_question, tools) {
    const { choice, explanation } = await finalAnswer(tools, {});
    return { choice, captions: 0, evidence: { explanation } };
  },

  prompts: {
    answer: `This question is about a video that you cannot see. Go by what is most plausible.

${ANSWER_REQUEST}`,
  },
});
