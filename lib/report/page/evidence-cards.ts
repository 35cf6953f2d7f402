import { choiceScoreLines } from '../../core/evidence';
import { middleOf, type Span } from '../../core/question';
import { timeOf } from '../figures';
import type { AnswerEvidence } from '../page-data';
import { type Child, card, element, note } from './element';
import { frameScoresCard } from './frame-scores-card';
import { timelineCard } from './timeline-card';

type Captions = NonNullable<AnswerEvidence['captions']>;

/** A card for each part of the evidence that is there, whichever method made it. */
export function evidenceCards(evidence: AnswerEvidence, folder: string): Child {
  const { failure, explanation, choiceScores, background, frame, frameScores } = evidence;
  const cards = [
    failure && card(`Failed: ${failure.cause}`, element('p.quoted', {}, failure.message)),
    explanation && card("The model's explanation", element('p.quoted', {}, explanation)),
    timelineCard(evidence),
    choiceScores &&
      card(
        "The choices' scores",
        choiceScoreLines(choiceScores).map((line) => element('p', {}, line)),
      ),
    frameScores && frameScoresCard(frameScores),
    background &&
      card(
        `Background frame at ${timeOf(background.time)}`,
        element(
          'div.shown',
          {},
          frame && element('img', { src: `${folder}/${frame}`, alt: 'The background frame' }),
          element('p.quoted', {}, background.description),
        ),
      ),
    ...momentCards(evidence, folder),
  ];
  return cards.some(Boolean) ? cards : note('No evidence is stored for this answer.');
}

function momentCards({ events = [], captions = [], clips }: AnswerEvidence, folder: string): Child[] {
  const isIn = (event: Span, caption: Span): boolean =>
    event.start <= middleOf(caption) && middleOf(caption) <= event.end;
  const blocks = events.map((event, index) =>
    element(
      'div.event',
      {},
      element('h3', {}, `Event ${index + 1} `, element('small', {}, `${timeOf(event.start)} to ${timeOf(event.end)}`)),
      element(
        'div.shown',
        {},
        clips?.[index] && element('video', { src: `${folder}/${clips[index]}`, controls: true, preload: 'metadata' }),
        captionList(captions.filter((caption) => isIn(event, caption))),
      ),
    ),
  );
  const others = captions.filter((caption) => !events.some((event) => isIn(event, caption)));
  return [
    events.length > 0 && card('Events', blocks),
    others.length > 0 && card(events.length > 0 ? 'Other captions' : 'Captions in the prompt', captionList(others)),
  ];
}

function captionList(captions: Captions): HTMLElement {
  const items = captions.map(({ start, text }) =>
    element('li', {}, element('time', {}, timeOf(start)), element('span.name', {}, text)),
  );
  return element('ul.captions', {}, items);
}
