import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Evidence } from '../../../lib/core/evidence';
import { folderStore } from '../../../lib/store/folder-store';
import { failed, type MadeUpRun, madeUpQuestions, marked, writeMadeUpRun } from '../../support/made-up-run';

const folder = mkdtempSync(join(tmpdir(), 'vidqa-report-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export const scratch = (name: string) => join(folder, name);
export const store = folderStore(scratch('store'));

export const video = { content: 'content', duration: 6, width: 96, height: 48 };
export const footage = { content: video.content, frameSize: 448 };

const clips = [0, 1, 2, 3, 4, 5].map((start) => ({ start, end: start + 1 }));

export const eventEvidence = (text = 'C stirs the pot'): Evidence => ({
  explanation: `Because ${text}`,
  relevance: { clips, raw: [9, 30, 20, null, 8, 28], smoothed: [12, 22, 21, 14, 13, 20], threshold: 17 },
  events: [
    { start: 1, end: 3 },
    { start: 5, end: 6 },
  ],
  captions: [1, 2, 5].map((at) => ({ ...clips[at]!, text: `${text} ${at}` })),
  background: { time: 1.5, description: `A kitchen where ${text}` },
});

export const frameEvidence = (label = 'cooking'): Evidence => ({
  frameScores: {
    times: [1, 3, 5],
    labels: [label, 'No Answer'],
    scores: [[0.9, 0.1], null, [0.4, 0.6]],
    pooled: [0.9],
  },
});

/** 130 questions, on three pages. `window=3` is wrong on every tenth; `frames` fails q1 and has not reached q129. */
export function writeExampleRun(change: Partial<MadeUpRun> = {}) {
  const windowed = (window: number) => ({
    name: `events,window=${window}`,
    method: 'events',
    options: { window },
    detail: (_: unknown, i: number) => ({
      video,
      span: { start: 0, end: 6 },
      evidence: eventEvidence(`w${window} q${i}`),
    }),
  });
  return writeMadeUpRun(store, {
    name: 'example',
    data: { benchmark: 'nextqa', split: 'val' },
    questions: madeUpQuestions(130, (i) => ({ type: i % 2 ? 'CW' : 'TN' })),
    variants: [
      { ...windowed(3), outcome: (q, i) => marked(q, i % 10 > 0, { captions: 3, moments: eventEvidence().events }) },
      { ...windowed(5), outcome: (q) => marked(q, true, { captions: 4 }) },
      {
        name: 'frames',
        method: 'frames',
        outcome: (q, i) => (i === 129 ? undefined : i === 1 ? failed('refused', 'I cannot help.') : marked(q, true)),
        detail: (_, i) => (i === 1 ? {} : { evidence: frameEvidence() }),
      },
    ],
    ...change,
  });
}
