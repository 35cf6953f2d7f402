import type { Result } from '../../lib/core/failure';
import type { Question } from '../../lib/core/question';
import type { Tools } from '../../lib/core/tools';
import { type Caption, tagsNote } from '../shared/captions';
import { repliedLetters } from '../shared/letter-answer';
import { itemAt } from '../shared/lists';

/**
 * The scorer's log-odds that a caption bears on the question, from one output token. Plain probabilities would crowd at
 * 0 or 1, where averages no longer tell clips apart.
 */
export async function logprobScores(
  { choices }: Question,
  tools: Tools<'logprobRelevance'>,
  captions: Caption[],
): Promise<Result<number>[]> {
  const replies = await tools.weigh({
    role: 'scorer',
    template: tools.prompts.logprobRelevance,
    // The choices have no letters here, since A and B stand for yes and no.
    values: { tags: tagsNote(captions), choices: choices.map((choice) => `- ${choice}`).join('\n') },
    items: captions.map(({ text }) => ({ values: { caption: text } })),
    letters: 2,
  });
  return replies
    .map(repliedLetters)
    .map((logs) => (logs.failure ? logs : { value: itemAt(logs.value, 0) - itemAt(logs.value, 1) }));
}

// The caption comes last, so that a server can reuse its work on all that precedes it.
export const LOGPROB_PROMPT = `You get a question about a video, and the caption of one short clip of it.{tags}
Does the clip show the moment that the question asks about? Reply with one letter and nothing else: A for yes, B for no.

Question: {question}
Possible answers:
{choices}

Caption: {caption}`;
