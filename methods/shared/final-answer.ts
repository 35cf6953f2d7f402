import { required } from '../../lib/core/failure';
import type { ReplyFormat } from '../../lib/core/reply-format';
import type { Prompts, Tools } from '../../lib/core/tools';

const ANSWER_REPLY = {
  prediction: { kind: 'choice' },
  explanation: { kind: 'text', need: 'optional' },
  confidence: { kind: 'integer', min: 1, max: 100, need: 'ignored' },
} as const satisfies ReplyFormat;

/**
 * The answer's lines, marked as ignored, for prompts that ask for an answer first but are read only for their scores.
 */
export const UNREAD_ANSWER = {
  prediction: { ...ANSWER_REPLY.prediction, need: 'ignored' },
  explanation: { kind: 'text', maxWords: 12, need: 'ignored' },
  confidence: ANSWER_REPLY.confidence,
} as const satisfies ReplyFormat;

/**
 * The one call that picks a choice in writing, as the papers do; to the `reasoner` unless `prompt` names another role.
 */
export async function writtenAnswer(
  tools: Tools<'answer'>,
  prompt: Partial<Pick<Prompts, 'role' | 'values' | 'items'>>,
): Promise<{ choice: number; explanation?: string }> {
  const [reply] = await tools.stage('answer', () =>
    tools.ask({ role: 'reasoner', template: tools.prompts.answer, reply: ANSWER_REPLY, ...prompt }),
  );
  const { prediction, explanation } = required(reply);
  return { choice: prediction, explanation };
}

export const QUESTION_BLOCK = `Question: {question}
Options:
{options}`;

export const ANSWER_LINES = `prediction: one letter out of {letters}
explanation: one short sentence
confidence: a whole number from 1 (a guess) to 100 (certain)`;

/** How every answer prompt ends. */
export const ANSWER_REQUEST = `${QUESTION_BLOCK}

Pick the option that fits best, even if you are unsure. Reply with these three lines:
${ANSWER_LINES}`;
