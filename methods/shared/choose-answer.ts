import type { Evidence } from '../../lib/core/evidence';
import { InputError } from '../../lib/core/input-error';
import { joinNeeds, type Method, type Needs, type Stated } from '../../lib/core/method';
import type { Question } from '../../lib/core/question';
import { meanOf, standardised } from '../../lib/core/statistics';
import type { TemplateValues } from '../../lib/core/template';
import type { Given, Tools } from '../../lib/core/tools';
import { captionSimilarities, statementsOf } from './captions';
import { writtenAnswer } from './final-answer';
import { letterScores } from './letter-answer';
import { bestIndex, itemAt } from './lists';

export type AnswerOptions = { answerBy: 'auto' | 'text' | 'letter' | 'similarity' | 'letter+similarity' };
export type AnswerPrompt = 'answer' | 'letter';

/** What a method knows of the video when it chooses. */
export interface Description {
  /** For the placeholders of the prompts `answer` and `letter`. */
  values?: TemplateValues;
  /** The same content as separate captions or sentences, to compare the choices with. */
  texts: string[];
}

export interface Chosen {
  choice: number;
  evidence: Pick<Evidence, 'explanation' | 'choiceScores'>;
}

/** A choice is scored on this share of the captions, the nearest to it, since few captions show any one thing. */
const NEAREST_SHARE = 0.25;
/** Similarity is weaker evidence than the letters. docs/accuracy.md says on what data these constants were chosen. */
const SIMILARITY_WEIGHT = 0.5;
/**
 * Log-probabilities that lie closer than this are a weak preference, which standardising must not make a strong one.
 */
const LEAST_LETTER_DEVIATION = 1;

const byLetter = ({ answerBy }: AnswerOptions): boolean => answerBy === 'letter' || answerBy === 'letter+similarity';
const bySimilarity = ({ answerBy }: AnswerOptions): boolean =>
  answerBy === 'similarity' || answerBy === 'letter+similarity';

/** Picks a choice: by the reasoner's written reply, by its letters' probabilities, by similarity, or by those two. */
export async function chooseAnswer(
  question: Question,
  tools: Tools<AnswerPrompt>,
  options: AnswerOptions,
  { values, texts }: Description,
): Promise<Chosen> {
  if (!byLetter(options) && !bySimilarity(options)) {
    const { choice, explanation } = await writtenAnswer(tools, { values });
    return { choice, evidence: { explanation } };
  }
  const similarity = bySimilarity(options) ? await similarityScores(question, tools, texts) : undefined;
  const letter = byLetter(options) ? await letterScores(question, tools, values) : undefined;
  // Log-probabilities and cosines have different scales, so both are turned into z-scores before they are added.
  const zeros = question.choices.map(() => 0);
  const letterZ = standardised(letter ?? zeros, LEAST_LETTER_DEVIATION);
  const similarityZ = standardised(similarity ?? zeros);
  const totals = letterZ.map((score, choice) => score + SIMILARITY_WEIGHT * itemAt(similarityZ, choice));
  return { choice: bestIndex(totals), evidence: { choiceScores: { letter, similarity } } };
}

/** The mean cosine of each choice with the texts nearest to it, taking the choice both alone and after the question. */
async function similarityScores(question: Question, tools: Tools<never>, texts: string[]): Promise<number[]> {
  const { choices } = question;
  const queries = [...statementsOf(question), ...choices.map((choice) => choice.trim())];
  const rows = await tools.stage('similarity', () => captionSimilarities(tools, texts, queries));
  return choices.map((_, choice) => {
    const cosines = rows.map((row) => (itemAt(row, choice) + itemAt(row, choices.length + choice)) / 2);
    return meanOf(cosines.sort((a, b) => b - a).slice(0, Math.ceil(NEAREST_SHARE * cosines.length)));
  });
}

/**
 * `auto` is the paper's written reply, unless the reasoner is the bundled one and the `answer` prompt is unchanged.
 * `comparesTexts` is false where `auto` must do without similarity.
 */
export function resolveAnswerBy<O extends AnswerOptions>(
  options: O,
  given: Given,
  stated: Stated,
  comparesTexts = true,
): O {
  if (options.answerBy !== 'auto') return options;
  if (given.bundled?.includes('reasoner') && !stated.prompts.includes('answer')) {
    return { ...options, answerBy: comparesTexts ? 'letter+similarity' : 'letter' };
  }
  if (stated.prompts.includes('letter'))
    throw new InputError('The prompt "letter" is used only with --set answerBy=letter.');
  return { ...options, answerBy: 'text' };
}

export function answerNeeds(options: AnswerOptions): Needs {
  if (!byLetter(options) && !bySimilarity(options)) return { roles: ['reasoner'] };
  return joinNeeds(
    { roles: [], departures: [`answerBy=${options.answerBy}`] },
    byLetter(options) ? { roles: ['reasoner'], weighs: ['reasoner'], letters: { reasoner: 'choices' } } : { roles: [] },
    bySimilarity(options) ? { roles: ['embedder'], comparesTexts: true } : { roles: [] },
  );
}

export const ANSWER_OPTIONS: NonNullable<Method<AnswerOptions>['options']> = {
  answerBy: {
    default: 'auto',
    words: ['auto', 'text', 'letter', 'similarity', 'letter+similarity'],
    about: "The paper's written reply, the letters' probabilities, the choice nearest to the captions, or those two",
  },
};
