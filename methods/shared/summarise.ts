import { required } from '../../lib/core/failure';
import type { OptionSpec } from '../../lib/core/method';
import type { Tools } from '../../lib/core/tools';
import { listCaptions, tagsNote } from './captions';

/** The cap on a summary. It allows three times the length asked for, but stops a model that repeats itself. */
const TOKENS_PER_WORD = 4;

/** One summary, guided by the question, for each list of captions. */
export async function summarise(
  tools: Tools<'summary'>,
  parts: { text: string }[][],
  words: number,
): Promise<string[]> {
  const replies = await tools.stage('summary', () =>
    tools.ask({
      role: 'reasoner',
      template: tools.prompts.summary,
      values: { words: `${words}`, tags: tagsNote(parts.flat()) },
      items: parts.map((captions) => ({ values: { captions: listCaptions(captions) } })),
      maxTokens: words * TOKENS_PER_WORD,
    }),
  );
  return replies.map(required);
}

export const SUMMARY_WORDS: OptionSpec<number> = { default: 500, min: 10, about: 'The length of a summary, in words' };

export const SUMMARY_PROMPT = `Here are captions of a video, in time order.{tags}

{captions}

Sum up what happens in about {words} words. Keep everything that helps to answer this question, but do not answer it: {question}`;
