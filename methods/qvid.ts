import { defineMethod } from '../lib/core/method';
import { ANSWER_REQUEST, finalAnswer } from './shared/final-answer';
import { frameCaptions, frameTimes, QUESTION_CAPTION_PROMPT } from './shared/frame-captions';
import { listCaptions } from './shared/plain-captions';

export const qvid = defineMethod<{ frames: number; captionTokens: number }, 'questionCaption' | 'answer'>({
  name: 'qvid',
  about: 'Captions frames with the question in mind, and answers from the captions alone',

  needs: () => ({ roles: ['captioner', 'reasoner'], videos: true }),

  async answer(_question, tools, { frames, captionTokens }) {
    const times = frameTimes(tools.span, frames);
    const captions = await frameCaptions(tools, times, tools.prompts.questionCaption, captionTokens);
    const { choice, explanation } = await finalAnswer(tools, { values: { captions: listCaptions(captions) } });
    return { choice, captions: captions.length, evidence: { explanation, captions } };
  },

  options: {
    frames: { default: 64, min: 1, max: 1024, about: 'How many evenly spaced frames' },
    captionTokens: { default: 30, min: 1, about: 'The most tokens in a caption' },
  },

  prompts: {
    questionCaption: QUESTION_CAPTION_PROMPT,
    answer: `Here are captions of evenly spaced frames of a video, in time order.

{captions}

${ANSWER_REQUEST}`,
  },
});
