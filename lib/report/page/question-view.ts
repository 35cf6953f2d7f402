import { messageOf } from '../../core/failure';
import { departureText } from '../../core/manifest';
import { letterOf } from '../../core/question';
import type { ListedAnswer, ListedQuestion, PageData } from '../page-data';
import { addressWith, currentAddress } from './address';
import { type Child, element, fill, note, wrappable } from './element';
import { evidenceCards } from './evidence-cards';
import { loadEvidence } from './load-evidence';
import { filterOf, filterQuestions } from './question-filter';
import { answerChip, questionFacts, stepLink } from './questions-view';

export function questionView(question: ListedQuestion, data: PageData): Child {
  const address = currentAddress();
  const wanted = address.get('answer') ?? address.get('system');
  const { answers } = question;
  const answer = answers.find(({ system }) => String(system) === wanted) ?? (answers[0] as ListedAnswer);

  const systems = answers.map((each) =>
    element(
      'a.system',
      { href: addressWith({ answer: each.system }), ariaCurrent: String(each === answer) },
      answerChip(each, data),
      element(
        'span.name',
        {},
        wrappable(data.systems[each.system]?.name),
        element('small', {}, data.systems[each.system]?.model),
      ),
    ),
  );
  const departures = departureText(data.systems[answer.system]?.departures);
  return [
    data.overview && neighbours(question, data),
    element(
      'section.card',
      {},
      note(questionFacts(question)),
      element('h2.asked', {}, question.question),
      choiceList(question, answer),
      element('div.systems', {}, systems),
      departures && note(`This method ${departures}.`),
    ),
    evidenceBox(answer, data),
  ];
}

/** Steps through the questions that pass the list's filter. */
function neighbours(question: ListedQuestion, { questions }: PageData): HTMLElement {
  const place = questions.indexOf(question);
  const places = filterQuestions(questions, filterOf(currentAddress()));
  const linkTo = (other?: number): string | false => other !== undefined && addressWith({ question: other });
  return element(
    'div.steps',
    {},
    stepLink('← Previous', linkTo(places.findLast((other) => other < place))),
    stepLink('Back to the list', addressWith({ question: '', answer: '' })),
    stepLink('Next →', linkTo(places.find((other) => other > place))),
  );
}

function choiceList({ choices, label }: ListedQuestion, { prediction }: ListedAnswer): HTMLElement {
  const items = choices.map((choice, index) => {
    const [isLabel, isChosen] = [index === label, index === prediction];
    const chosenAs = label === null ? 'li.unlabelled' : 'li.wrong';
    const marks = [isChosen && 'chosen', isLabel && 'correct'].filter(Boolean).join(', ');
    return element(
      isLabel ? 'li.right' : isChosen ? chosenAs : 'li',
      {},
      element('b', {}, letterOf(index)),
      element('span.name', {}, choice),
      marks && element('em', {}, marks),
    );
  });
  return element('ol.choices', {}, items);
}

function evidenceBox({ evidence: place }: ListedAnswer, data: PageData): HTMLElement {
  if (!place) return note('This question is pending.');
  const box = element('div.evidence', { ariaBusy: 'true' });
  loadEvidence(data, ...place)
    .then((evidence) => fill(box, evidenceCards(evidence, data.folder)))
    .catch((error) => fill(box, element('p.warning', {}, messageOf(error))))
    .finally(() => box.removeAttribute('aria-busy'));
  return box;
}
