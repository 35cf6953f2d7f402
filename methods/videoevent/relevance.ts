import { QuestionFailure, type Result } from '../../lib/core/failure';
import type { Method } from '../../lib/core/method';
import type { Question } from '../../lib/core/question';
import type { Tools } from '../../lib/core/tools';
import { ANSWER_LINES, QUESTION_BLOCK, UNREAD_ANSWER } from '../shared/final-answer';
import { type Caption, tagsNote } from '../shared/plain-captions';
import { PACKED_RELEVANCE_PROMPT, packedScores, type ScoreList } from './packed-scores';
import { type Edges, smooth } from './smooth';

export type RelevanceOptions = { window: number; edges: Edges; pack: number };
type RelevanceTools = Tools<keyof typeof RELEVANCE_PROMPTS>;

export interface Relevance {
  raw: (number | null)[];
  smoothed: (number | null)[];
  notes: Record<string, number>;
}

const MOST_UNSCORED = 0.1;

/** How much each clip has to do with the question: the sum of its scores for all the choices, then smoothed. */
export async function clipRelevance(
  question: Question,
  tools: RelevanceTools,
  captions: Caption[],
  { window, edges, pack }: RelevanceOptions,
): Promise<Relevance> {
  const list: ScoreList = { kind: 'integers', count: question.choices.length, min: 1, max: 10 };
  const results = await tools.stage('relevance', () =>
    pack > 1 ? packedScores(tools, captions, list, pack) : singleScores(tools, captions, list),
  );
  const failures = results.flatMap(({ failure }) => failure ?? []);
  const [first] = failures;
  if (first && failures.length > MOST_UNSCORED * captions.length) {
    const share = `${failures.length} of ${captions.length} clips`;
    throw new QuestionFailure(first.cause, `${share} have no relevance score, which is over a tenth. ${first.message}`);
  }
  const raw = results.map(({ value }) => value?.reduce((sum, score) => sum + score, 0) ?? null);
  const isFlat = new Set(raw).size === 1 && new Set(captions.map(({ text }) => text)).size > 1;
  return {
    raw,
    smoothed: smooth(raw, window, edges),
    notes: {
      ...(first && { 'clips left unscored': failures.length }),
      ...(isFlat && { 'questions whose clips all got the same relevance, so none stands out': 1 }),
      ...(pack > 1 && { [`questions scored with pack=${pack}, not the paper's one caption a call`]: 1 }),
    },
  };
}

async function singleScores(tools: RelevanceTools, captions: Caption[], list: ScoreList): Promise<Result<number[]>[]> {
  const replies = await tools.ask({
    role: 'scorer',
    template: tools.prompts.relevance,
    values: { tags: tagsNote(captions) },
    items: captions.map(({ text }) => ({ values: { caption: text } })),
    reply: { ...UNREAD_ANSWER, 'option relevance': list },
  });
  return replies.map((reply) => (reply.failure ? reply : { value: reply.value['option relevance'] }));
}

export const RELEVANCE_OPTIONS: NonNullable<Method<RelevanceOptions>['options']> = {
  window: { default: 13, min: 1, on: { nextqa: 5, intentqa: 5 }, about: 'The width of the moving average, in clips' },
  edges: {
    default: 'shrink',
    words: ['shrink', 'full'],
    about: 'At the ends of the video, average the clips that exist, or use whole windows only',
  },
  pack: { default: 1, min: 1, max: 100, about: 'Distinct captions a relevance call; the paper has 1' },
};

export const RELEVANCE_PROMPTS = {
  // The caption comes last, so that a server can reuse its work on all that precedes it.
  relevance: `You get the caption of one short clip of a video, and a question about the whole video.{tags}
Picture the scene. Pick the option that is most likely right, even if you are unsure. Then score how closely each of the {n} options relates to the caption, from 1 (unrelated) to 10 (closely related).

${QUESTION_BLOCK}

Reply with these four lines:
${ANSWER_LINES}
option relevance: {n} whole scores in square brackets, in the order {letters}

Caption: {caption}`,
  packedRelevance: PACKED_RELEVANCE_PROMPT,
};
