import { defineMethod } from '../lib/core/method';
import { ANSWER_REQUEST, writtenAnswer } from './shared/final-answer';
import { frameTimes } from './shared/sampling';

export const direct = defineMethod<{ frames: number }, 'answer'>({
  name: 'direct',
  about: 'Shows evenly spaced frames to one vision model in one call',

  needs: () => ({ roles: ['vision'], videos: true }),

  async answer(_question, tools, { frames }) {
    const items = [{ frames: frameTimes(tools.span, frames) }];
    const { choice, explanation } = await writtenAnswer(tools, { role: 'vision', items });
    return { choice, captions: 0, evidence: { explanation } };
  },

  options: { frames: { default: 16, min: 1, max: 1024, about: 'How many evenly spaced frames' } },

  prompts: {
    answer: `The pictures are evenly spaced frames of one video, in time order.

${ANSWER_REQUEST}`,
  },
});
