import type { Result } from '../../lib/core/failure';
import type { Question } from '../../lib/core/question';
import { sumOf } from '../../lib/core/statistics';
import type { Tools } from '../../lib/core/tools';
import { type Caption, tagsNote } from '../shared/captions';
import { ANSWER_LINES, QUESTION_BLOCK, UNREAD_ANSWER } from '../shared/final-answer';
import { packedScores, type ScoreList } from './packed-scores';

/** The paper's relevance: the scorer rates a caption against each choice from 1 to 10, and the ratings are added. */
export async function ratingScores(
  question: Question,
  tools: Tools<'relevance' | 'packedRelevance'>,
  captions: Caption[],
  pack: number,
): Promise<Result<number>[]> {
  const list: ScoreList = { kind: 'integers', count: question.choices.length, min: 1, max: 10 };
  const results = await (pack > 1 ? packedScores(tools, captions, list, pack) : singleScores(tools, captions, list));
  return results.map((result) => (result.failure ? result : { value: sumOf(result.value) }));
}

async function singleScores(
  tools: Tools<'relevance'>,
  captions: Caption[],
  list: ScoreList,
): Promise<Result<number[]>[]> {
  const replies = await tools.ask({
    role: 'scorer',
    template: tools.prompts.relevance,
    values: { tags: tagsNote(captions) },
    items: captions.map(({ text }) => ({ values: { caption: text } })),
    reply: { ...UNREAD_ANSWER, 'option relevance': list },
  });
  return replies.map((reply) => (reply.failure ? reply : { value: reply.value['option relevance'] }));
}

// The caption comes last, so that a server can reuse its work on all that precedes it.
export const RATING_PROMPT = `You get the caption of one short clip of a video, and a question about the whole video.{tags}
Picture the scene. Pick the option that is most likely right, even if you are unsure. Then score how closely each of the {n} options relates to the caption, from 1 (unrelated) to 10 (closely related).

${QUESTION_BLOCK}

Reply with these four lines:
${ANSWER_LINES}
option relevance: {n} whole scores in square brackets, in the order {letters}

Caption: {caption}`;
