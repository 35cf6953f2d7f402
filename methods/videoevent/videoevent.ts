import { defineMethod, joinNeeds } from '../../lib/core/method';
import {
  type Caption,
  type CaptionOptions,
  listCaptions,
  plainCaptions,
  THINNED_CAPTION_OPTIONS,
  tagsNote,
  textsOf,
} from '../shared/captions';
import {
  ANSWER_OPTIONS,
  type AnswerOptions,
  type AnswerPrompt,
  answerNeeds,
  chooseAnswer,
  resolveAnswerBy,
} from '../shared/choose-answer';
import { ANSWER_REQUEST } from '../shared/final-answer';
import { LETTER_PROMPT } from '../shared/letter-answer';
import { itemAt } from '../shared/lists';
import { clipGrid } from '../shared/sampling';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  backgroundNeeds,
  describeBackground,
} from './background';
import { type Event, evenClips, findEvents, meanScore, strongestEvents, thinEvents } from './events';
import { clipRelevance, relevanceNeeds, resolveRelevance } from './relevance';

type VideoEventOptions = CaptionOptions &
  BackgroundOptions &
  AnswerOptions & { events: 'all' | number; stride: number; select: 'events' | 'even'; prompt: 'events' | 'flat' };

export const videoevent = defineMethod<VideoEventOptions, BackgroundPrompt | AnswerPrompt>({
  name: 'videoevent',
  about: 'Scores every caption against the choices, and answers from the relevant events and one background frame',

  settle: (options, ...run) => resolveAnswerBy(resolveRelevance(options, ...run), ...run),

  needs: (options) =>
    joinNeeds(
      relevanceNeeds(options),
      { roles: [], departures: options.select === 'even' ? ['select=even'] : [] },
      backgroundNeeds(options),
      answerNeeds(options),
    ),

  async answer(question, tools, options) {
    const clips = clipGrid(tools.span, options.clipSeconds);
    const captions = await plainCaptions(tools, clips, options);
    const relevance = await clipRelevance(question, tools, captions, options);
    const { raw, smoothed, notes } = relevance;

    const threshold = meanScore(smoothed);
    const isEven = options.select === 'even';
    const { events, thinned } = selectClips(findEvents(smoothed, threshold), smoothed, options);
    const shown = thinned.map((event) => event.map((clip) => itemAt(captions, clip)));
    const moments = events
      .filter((_, index) => itemAt(shown, index).length > 0)
      .map((event) => ({
        start: itemAt(clips, itemAt(event, 0)).start,
        end: itemAt(clips, itemAt(event, event.length - 1)).end,
      }));

    const background = await describeBackground(question, tools, options, { captions, relevance });
    const kept = shown.flat();
    const isGrouped = options.prompt === 'events' && !isEven;
    const { choice, evidence } = await chooseAnswer(question, tools, options, {
      values: {
        captions: (isGrouped ? listEvents(shown) : listCaptions(kept)) + background.text,
        layout: isGrouped ? ', grouped into events' : '',
        tags: tagsNote(kept),
      },
      texts: [...textsOf(kept), ...background.sentences],
    });
    return {
      choice,
      captions: kept.length,
      moments,
      notes,
      evidence: {
        ...evidence,
        captions: kept,
        relevance: { clips, raw, smoothed, threshold },
        events: isEven ? undefined : moments,
        background: background.frame,
      },
    };
  },

  options: {
    ...THINNED_CAPTION_OPTIONS,
    ...BACKGROUND_OPTIONS,
    background: { ...BACKGROUND_OPTIONS.background, default: 'peak' },
    events: { default: 'all', words: ['all'], min: 1, about: 'How many events to keep, by peak score' },
    stride: { default: 2, min: 1, on: { nextqa: 1, intentqa: 1 }, about: "Keep every stride-th of the events' clips" },
    select: {
      default: 'events',
      words: ['events', 'even'],
      about: "The events' clips, or as a control as many evenly spaced ones",
    },
    prompt: { default: 'events', words: ['events', 'flat'], about: 'Captions under numbered events, or in one list' },
    ...ANSWER_OPTIONS,
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    letter: LETTER_PROMPT,
    answer: `Here are captions of the parts of a video that matter for a question, in time order{layout}.{tags}
Picture the video as one connected story, then answer the question.

{captions}

${ANSWER_REQUEST}`,
  },
});

/** The events that the answer rests on, and of each the clips whose captions are shown. */
function selectClips(
  found: Event[],
  smoothed: (number | null)[],
  options: VideoEventOptions,
): { events: Event[]; thinned: Event[] } {
  const events = options.events === 'all' ? found : strongestEvents(found, smoothed, options.events);
  const thinned = thinEvents(events, options.stride);
  if (options.select !== 'even') return { events, thinned };
  const even = evenClips(smoothed.length, thinned.flat().length).map((clip) => [clip]);
  return { events: even, thinned: even };
}

function listEvents(events: Caption[][]): string {
  return events
    .filter((captions) => captions.length > 0)
    .map((captions, index) => `Event ${index + 1}:\n${listCaptions(captions)}`)
    .join('\n\n');
}
