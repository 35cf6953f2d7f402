import { withRun } from '../../api/settings/with-run';
import { columns, intervalText, percent } from '../../cli/output/figures';
import type { Span } from '../../lib/core/question';
import { meanOrNull } from '../../lib/core/statistics';
import { readEvidenceSpans } from '../../lib/datasets/read-evidence-spans';
import { meanInterval, type Observation } from '../../lib/results/scoring/intervals';
import { scoreGrounding } from '../../lib/results/scoring/score-grounding';
import { type ResultRow, readRunResults } from '../../lib/results/stored/run-results';
import { spansFile } from './inputs';

const MEASURES = ['meanIoP', 'meanIoU'] as const;

interface System {
  name: string;
  rows: ResultRow[];
}

/**
 * Each variant's mIoP and mIoU on the same questions, with intervals, and its paired difference from the whole video.
 */
export async function groundingTable(runs: string[]): Promise<string> {
  const spans = await readEvidenceSpans(spansFile());
  const systems = (await Promise.all(runs.map(variantsOf))).flat();
  const wholeVideo = await wholeVideoOf(runs[0] as string);
  const valuesOf = ({ rows }: System, measure: (typeof MEASURES)[number]): Observation[] =>
    rows.map((row) => ({ video: row.question.video, value: scoreGrounding([row], spans)?.[measure] ?? 0 }));
  const cell = (observations: Observation[]): string =>
    `${percent(meanOrNull(observations.map(({ value }) => value)))} (${intervalText(meanInterval(observations))})`;

  const rows = [wholeVideo, ...systems].map((system) => [
    system.name,
    ...MEASURES.flatMap((measure) => {
      const [own, base] = [valuesOf(system, measure), valuesOf(wholeVideo, measure)];
      const gains = own.map(({ video, value }, index) => ({ video, value: value - (base[index]?.value ?? 0) }));
      return [cell(own), system === wholeVideo ? '' : cell(gains)];
    }),
  ]);
  return columns([['', 'mIoP', 'over the whole video', 'mIoU', 'over the whole video'], ...rows]);
}

function variantsOf(name: string): Promise<System[]> {
  return withRun(name, {}, async ({ run }) =>
    (await readRunResults(run)).variants.map(({ variant, rows }) => ({ name: `${name}/${variant.name}`, rows })),
  );
}

/** The control: every answer's moment is the whole video, which is what equal scores for all clips would select. */
async function wholeVideoOf(name: string): Promise<System> {
  const [first] = await variantsOf(name);
  const rows: ResultRow[] = [];
  await withRun(name, {}, async ({ run }) => {
    for (const row of first?.rows ?? []) {
      const span = (await run.detail({ question: row.index, variant: 0 }).get())?.span as Span;
      rows.push({ ...row, outcome: row.outcome && { ...row.outcome, moments: [span] } });
    }
  });
  return { name: 'the whole video', rows };
}
