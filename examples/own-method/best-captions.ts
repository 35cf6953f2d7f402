import { defineMethod, required } from 'vidqa';

const RATING = { score: { kind: 'integer', min: 1, max: 10 } } as const;
const CHOICE = { answer: { kind: 'choice' } } as const;

/** Rates each caption against the question, and answers from the best few. */
export default defineMethod({
  name: 'best-captions',
  options: { keep: { default: 5, min: 1, about: 'How many captions the answer sees' } },
  needs: () => ({ captions: true, roles: ['scorer', 'reasoner'] }),

  async answer(_question, { span, prompts, caption, ask, stage }, { keep }) {
    const seconds = Array.from({ length: Math.ceil(span.end - span.start) }, (_, at) => span.start + at);
    const clips = seconds.map((start) => ({ start, end: start + 1 }));
    const texts = await caption(clips, { template: prompts.caption, maxTokens: 60 });

    const items = texts.map((text) => ({ values: { caption: text } }));
    const ratings = await stage('rating', () => ask({ role: 'scorer', template: prompts.rate, items, reply: RATING }));
    const rated = texts.map((text, at) => ({ text, score: required(ratings[at]).score }));
    const best = rated.toSorted((a, b) => b.score - a.score).slice(0, keep);

    const values = { captions: best.map(({ text }) => text).join('\n') };
    const [reply] = await ask({ role: 'reasoner', template: prompts.answer, values, reply: CHOICE });
    return { choice: required(reply).answer, captions: best.length };
  },

  prompts: {
    caption: 'Say in one short sentence what is happening.',
    rate: 'Question: {question}\nCaption: {caption}\nHow much does the caption help? Reply with\nscore: from 1 to 10',
    answer: '{captions}\n\nQuestion: {question}\n{options}\nReply with\nanswer: one letter out of {letters}',
  },
});
