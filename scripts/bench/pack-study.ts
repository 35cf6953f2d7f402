import { Command } from 'commander';
import { withRun } from '../../api/settings/with-run';
import { columns, percent } from '../../cli/output/figures';
import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import { middleOf, type Span } from '../../lib/core/question';
import { readEvidenceSpans } from '../../lib/datasets/read-evidence-spans';
import { hasEnded } from '../../lib/results/run-status';
import { meanOf } from '../../lib/results/scoring/collections';
import { type EvidenceSpans, scoreGrounding } from '../../lib/results/scoring/score-grounding';
import { scoreRows } from '../../lib/results/scoring/score-rows';
import { type ResultRow, readRunResults, type VariantResults } from '../../lib/results/stored/run-results';
import type { RunStore } from '../../lib/store/runs/run-store';
import { agreement, chanceAgreement } from './agreement';

interface Selection {
  row: ResultRow;
  span: Span;
  /** Of every clip, whether an event holds it. */
  selected: boolean[];
}

/** By the question's place in the run, for those that the variant answered. */
async function readSelections(run: RunStore, { index, rows }: VariantResults): Promise<Map<number, Selection>> {
  const selections = new Map<number, Selection>();
  for (const row of rows.filter(({ outcome }) => outcome?.state === 'answered')) {
    const detail = await run.detail({ question: row.index, variant: index }).get();
    const { relevance, events } = detail?.evidence ?? {};
    if (!detail || !relevance || !events) throw new InputError(`The store has no events for ${row.question.id}.`);
    const selected = relevance.clips
      .map(middleOf)
      .map((time) => events.some(({ start, end }) => start <= time && time < end));
    selections.set(row.index, { row, span: detail.span, selected });
  }
  return selections;
}

async function study(run: RunStore, spans: EvidenceSpans): Promise<string> {
  const results = await readRunResults(run);
  const { manifest, variants } = results;
  const [single, packed] = variants.toSorted((a, b) => Number(a.variant.options.pack) - Number(b.variant.options.pack));
  if (
    variants.length !== 2 ||
    single?.variant.options.pack !== 1 ||
    !(Number(packed?.variant.options.pack) > 1) ||
    !packed
  )
    throw new InputError(`${run.name} is not a sweep of pack alone. Run videoevent with --set pack=1,30.`);
  if (!hasEnded(results)) throw new InputError(`${run.name} has not finished. Run: vidqa resume ${run.name}`);

  const [singles, packs] = await Promise.all([readSelections(run, single), readSelections(run, packed)]);
  const pairs = [...singles].flatMap(([index, a]) => {
    const b = packs.get(index);
    return b ? [{ a, b }] : [];
  });
  const sides = [
    { ...single, label: 'pack=1', paired: pairs.map(({ a }) => a) },
    { ...packed, label: `pack=${packed.variant.options.pack}`, paired: pairs.map(({ b }) => b) },
  ];

  const outcomes = sides.map(({ label, rows, paired }) => {
    const { answered, failed, failures } = scoreRows(rows, manifest.data.benchmark);
    const causes = Object.entries(failures).map(([cause, count]) => `${count} ${cause}`);
    const share = meanOf(paired, ({ selected }) => selected.filter(Boolean).length / selected.length);
    const all = meanOf(paired, ({ selected }) => Number(selected.every(Boolean)));
    return [label, `${answered}`, `${failed}`, causes.join(', '), percent(share), percent(all)];
  });
  const agreements = Object.entries({ measured: agreement, 'by chance': chanceAgreement }).map(([label, measure]) => {
    const each = pairs.map(({ a, b }) => measure(a.selected, b.selected));
    return [label, percent(meanOf(each, ({ jaccard }) => jaccard)), percent(meanOf(each, ({ perClip }) => perClip))];
  });
  const grounding = (label: string, rows: ResultRow[]): string[] => {
    const score = scoreGrounding(rows, spans);
    const measures = [score?.meanIoP, score?.meanIoU, score?.ioPAtHalf, score?.ioUAtHalf];
    return [label, `${score?.questions ?? 0}`, ...measures.map((measure) => percent(measure ?? null))];
  };
  const wholeVideo = pairs.map(({ a: { row, span } }) => ({
    ...row,
    outcome: row.outcome && { ...row.outcome, moments: [span] },
  }));

  return [
    `${run.name}: n = ${single.rows.length} questions, scored by ${manifest.models.scorer?.identity.id}. Shares are in percent.`,
    columns([['', 'answered', 'failed', 'causes', 'clips selected', 'questions with all clips'], ...outcomes]),
    columns([[`Selected clips, in the ${pairs.length} that both answered`, 'Jaccard', 'per clip'], ...agreements]),
    columns([
      ['Overlap with the annotated spans', 'n', 'mean IoP', 'mean IoU', 'IoP@0.5', 'IoU@0.5'],
      ...sides.map(({ label, paired }) =>
        grounding(
          `${label}, where both answered`,
          paired.map(({ row }) => row),
        ),
      ),
      grounding('the whole video, where both answered', wholeVideo),
      ...sides.map(({ label, rows }) => grounding(`${label}, a failure as 0`, rows)),
    ]),
  ].join('\n\n');
}

new Command('tsx scripts/bench/pack-study.ts')
  .description('What packing captions does to the clips that VideoEvent selects.')
  .argument('<name>', 'a finished run with --set pack=1,30')
  .argument('<evidence>', 'annotated spans, such as nextgqa_gsub_val.json')
  .option('--store <location>', "default: the run's own")
  .action(async (name: string, evidence: string, place: { store?: string }) => {
    const spans = await readEvidenceSpans(evidence);
    console.log(await withRun(name, place, ({ run }) => study(run, spans)));
  })
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`Error: ${messageOf(error)}`);
    process.exitCode = 1;
  });
