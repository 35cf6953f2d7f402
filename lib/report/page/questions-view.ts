import { letterOf } from '../../core/question';
import { whole } from '../figures';
import type { ListedAnswer, ListedQuestion, PageData, Verdict } from '../page-data';
import { addressWith, currentAddress } from './address';
import { type Child, element, fill, note } from './element';
import { answersIn, filterOf, filterQuestions, OUTCOMES, type QuestionFilter } from './question-filter';

const PER_PAGE = 50;

export function questionsView(data: PageData): Child {
  const filter = filterOf(currentAddress());
  const list = element('div', {}, questionList(data));
  const change = (name: keyof QuestionFilter, value: string): void => {
    history.replaceState(null, '', addressWith({ [name]: value, page: '' }));
    fill(list, questionList(data));
  };
  const menu = (name: keyof QuestionFilter, options: [value: string, text: string][]): HTMLElement =>
    element(
      'select',
      { ariaLabel: name, onchange: ({ target }) => change(name, (target as HTMLSelectElement).value) },
      element('option', { value: '' }, `Any ${name}`),
      options.map(([value, text]) => element('option', { value, selected: value === filter[name] }, text)),
    );

  const types = [...new Set(data.questions.flatMap(({ type }) => type ?? []))].sort();
  const systems = data.systems.map(({ name }, index): [string, string] => [String(index), name]);
  const twice = (text: string): [string, string] => [text, text];
  const controls = element(
    'div.controls',
    {},
    element('input', {
      type: 'search',
      ariaLabel: 'search',
      placeholder: 'Search questions, choices and ids',
      value: filter.search,
      oninput: ({ target }) => change('search', (target as HTMLInputElement).value),
    }),
    systems.length > 1 && menu('system', systems),
    menu('outcome', [...OUTCOMES.keys()].map(twice)),
    types.length > 0 && menu('type', types.map(twice)),
  );
  return element('section.card', {}, controls, list);
}

function questionList(data: PageData): Child {
  const address = currentAddress();
  const filter = filterOf(address);
  const places = filterQuestions(data.questions, filter);
  const pages = Math.ceil(places.length / PER_PAGE);
  const page = Math.max(1, Math.min(pages, Number(address.get('page')) || 1));

  const rows = places.slice((page - 1) * PER_PAGE, page * PER_PAGE).map((place) => {
    const question = data.questions[place] as ListedQuestion;
    const chips = answersIn(question, filter).map((answer) => answerChip(answer, data));
    return element(
      'a.question',
      { href: addressWith({ question: place }) },
      element('span.name', {}, question.question, element('small', {}, questionFacts(question))),
      element('span.chips', {}, chips),
    );
  });
  return [
    note(`${whole(places.length)} of ${whole(data.questions.length)} questions`),
    rows,
    pages > 1 &&
      element(
        'div.steps',
        {},
        stepLink('← Previous', page > 1 && addressWith({ page: page - 1 })),
        `Page ${page} of ${pages}`,
        stepLink('Next →', page < pages && addressWith({ page: page + 1 })),
      ),
  ];
}

export function questionFacts({ id, video, type }: ListedQuestion): string {
  return [id, video !== id && `video ${video}`, type].filter(Boolean).join(' · ');
}

/** Without an address, it is disabled. */
export function stepLink(text: string, href: string | false): HTMLElement {
  return element('a.step', href ? { href } : {}, text);
}

const SIGNS: Record<Verdict, string> = {
  right: ' ✓',
  wrong: ' ✗',
  failed: 'failed',
  pending: 'pending',
  unlabelled: '',
};

export function answerChip({ system, verdict, prediction }: ListedAnswer, { systems }: PageData): HTMLElement {
  const letter = prediction === null ? '' : letterOf(prediction);
  return element(`span.chip.${verdict}`, { title: `${systems[system]?.name}: ${verdict}` }, letter + SIGNS[verdict]);
}
