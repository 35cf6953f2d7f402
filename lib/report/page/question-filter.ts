import type { ListedAnswer, ListedQuestion, Verdict } from '../page-data';

/** An empty value lets everything through. It is kept in the page's address, so that Back returns to the same list. */
export type QuestionFilter = Record<'search' | 'system' | 'outcome' | 'type', string>;

type AnswersTest = (answers: ListedAnswer[]) => boolean;

const some =
  (wanted: Verdict): AnswersTest =>
  (answers) =>
    answers.some(({ verdict }) => verdict === wanted);

export const OUTCOMES = new Map<string, AnswersTest>([
  ['Right', some('right')],
  ['Wrong', some('wrong')],
  ['Failed', some('failed')],
  ['Pending', some('pending')],
  ['No label', some('unlabelled')],
  ['Systems disagree', (answers) => new Set(answers.flatMap(({ prediction }) => prediction ?? [])).size > 1],
  ['With clips', (answers) => answers.some(({ hasClips }) => hasClips)],
]);

export function filterOf(address: URLSearchParams): QuestionFilter {
  const get = (name: string): string => address.get(name) ?? '';
  return { search: get('search'), system: get('system'), outcome: get('outcome'), type: get('type') };
}

export function answersIn({ answers }: ListedQuestion, { system }: QuestionFilter): ListedAnswer[] {
  return system === '' ? answers : answers.filter((answer) => answer.system === Number(system));
}

/** The places of the questions that pass. A search finds those that have all of its words. */
export function filterQuestions(questions: readonly ListedQuestion[], filter: QuestionFilter): number[] {
  const words = filter.search.toLowerCase().match(/\S+/g) ?? [];
  const hasWords = ({ id, video, question, choices }: ListedQuestion): boolean => {
    const text = [id, video, question, ...choices].join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const hasOutcome = OUTCOMES.get(filter.outcome) ?? ((answers) => answers.length > 0);
  return questions.flatMap((question, place) =>
    (filter.type === '' || question.type === filter.type) &&
    hasOutcome(answersIn(question, filter)) &&
    (words.length === 0 || hasWords(question))
      ? place
      : [],
  );
}
