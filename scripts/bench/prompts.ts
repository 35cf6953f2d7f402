import assert from 'node:assert/strict';
import { questionValues, render } from '../../lib/core/template';
import { llovi } from '../../methods/llovi';
import { tagsNote } from '../../methods/shared/captions';
import { videoevent } from '../../methods/videoevent/videoevent';
import type { Bench } from './bench';
import type { Captioned } from './data';

/** One question's calls, for a contender other than vidqa: all of `relevance`, and then `answer`. */
export interface Job {
  relevance: string[];
  answer: string;
}

/** Events hold about half of the clips, and the method keeps every second one of those. */
const KEPT_ONE_IN = 4;

export const promptsOf = ({ relevance, answer }: Job): string[] => [...relevance, answer];

function renderer(row: Captioned): (template: string | undefined, values: Record<string, string>) => string {
  const shared = { ...questionValues(row), tags: tagsNote(row.captions.map((text) => ({ text }))) };
  return (template = '', values) => render(template, values, shared);
}

/** The answer's prompt is made ahead, which spares the contenders reading scores and finding events. */
export function videoeventJob(row: Captioned): Job {
  const fill = renderer(row);
  const kept = row.captions.filter((_, index) => index % KEPT_ONE_IN === 0);
  return {
    relevance: row.captions.map((caption) => fill(videoevent.prompts?.relevance, { caption })),
    answer: fill(videoevent.prompts?.answer, { captions: kept.join('\n'), layout: '' }),
  };
}

export function lloviJob(row: Captioned): Job {
  return { relevance: [], answer: renderer(row)(llovi.prompts?.answer, { captions: row.captions.join('\n') }) };
}

/** Fails unless that run sends each of these prompts, to the letter. */
export async function assertSends(bench: Bench, args: string[], prompts: string[]): Promise<void> {
  await bench.script({ record: true });
  await bench.run(args);
  const sent = new Set((await bench.server.requests()).map(({ body }) => body.messages?.[0].content));
  assert(prompts.length > 0 && prompts.every((prompt) => sent.has(prompt)), "The peers' prompts are not vidqa's.");
  await bench.reset();
}
