import { defineMethod } from '../../lib/core/method';
import { clipGrid } from '../shared/clip-grid';
import { ANSWER_REQUEST, finalAnswer } from '../shared/final-answer';
import { itemAt } from '../shared/item-at';
import {
  type Caption,
  type CaptionOptions,
  listCaptions,
  plainCaptions,
  THINNED_CAPTION_OPTIONS,
  tagsNote,
} from '../shared/plain-captions';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  describeBackground,
  needsWithBackground,
} from './background';
import { findEvents, meanScore, strongestEvents, thinEvents } from './events';
import { clipRelevance } from './relevance';

type VideoEventOptions = CaptionOptions &
  BackgroundOptions & { events: 'all' | number; stride: number; prompt: 'events' | 'flat' };

export const videoevent = defineMethod<VideoEventOptions, BackgroundPrompt | 'answer'>({
  name: 'videoevent',
  about: 'Scores every caption against the choices, and answers from the relevant events and one background frame',

  needs: (options) => needsWithBackground(options, ['scorer', 'reasoner']),

  async answer(question, tools, options) {
    const clips = clipGrid(tools.span, options.clipSeconds);
    const captions = await plainCaptions(tools, clips, options);
    const relevance = await clipRelevance(question, tools, captions, options);
    const { raw, smoothed, notes } = relevance;

    const threshold = meanScore(smoothed);
    const found = findEvents(smoothed, threshold);
    const events = options.events === 'all' ? found : strongestEvents(found, smoothed, options.events);
    const shown = thinEvents(events, options.stride).map((event) => event.map((clip) => itemAt(captions, clip)));
    const moments = events
      .filter((_, index) => itemAt(shown, index).length > 0)
      .map((event) => ({
        start: itemAt(clips, itemAt(event, 0)).start,
        end: itemAt(clips, itemAt(event, event.length - 1)).end,
      }));

    const background = await describeBackground(question, tools, options, { captions, relevance });
    const kept = shown.flat();
    const description = options.prompt === 'events' ? listEvents(shown) : listCaptions(kept);
    const { choice, explanation } = await finalAnswer(tools, {
      values: {
        captions: description + background.text,
        layout: options.prompt === 'events' ? ', grouped into events' : '',
        tags: tagsNote(kept),
      },
    });
    return {
      choice,
      captions: kept.length,
      moments,
      notes,
      evidence: {
        explanation,
        captions: kept,
        relevance: { clips, raw, smoothed, threshold },
        events: moments,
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
    prompt: { default: 'events', words: ['events', 'flat'], about: 'Captions under numbered events, or in one list' },
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    answer: `Here are captions of the parts of a video that matter for a question, in time order{layout}.{tags}
Picture the video as one connected story, then answer the question.

{captions}

${ANSWER_REQUEST}`,
  },
});

function listEvents(events: Caption[][]): string {
  return events
    .filter((captions) => captions.length > 0)
    .map((captions, index) => `Event ${index + 1}:\n${listCaptions(captions)}`)
    .join('\n\n');
}
