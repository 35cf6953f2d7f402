import type { Span } from '../lib/core/question';
import type { ProbedVideo } from '../lib/core/video';
import { readEvidenceSpans } from '../lib/datasets/read-evidence-spans';
import { MediaMaker } from '../lib/media/media-maker';
import { buildReport } from '../lib/report/build-report';
import { resultsTable } from '../lib/report/tables/results-table';
import { readRunResults } from '../lib/results/stored/run-results';
import { readStoredQuestion } from '../lib/results/stored/stored-questions';
import type { RunStore } from '../lib/store/runs/run-store';
import { findFfmpeg } from './settings/find-ffmpeg';
import type { Place, Settings } from './settings/settings';
import { withRuns } from './settings/with-run';

export interface ReportOptions extends Place {
  /** Default: the first run's name, with `.html`. */
  output?: string;
  /** A file of spans to score the answers' moments against. */
  evidence?: string;
  /** For how many questions of each run the events' clips are cut. */
  clips?: number;
  /** The id of the one question to show. */
  question?: string;
}

/** Writes an HTML report on runs, which works offline. */
export function report(names: readonly string[], options: ReportOptions = {}): Promise<{ file: string }> {
  return withRuns(names, options, async (opened) => {
    const { output = `${names[0]}.html`, evidence, clips, question: onlyQuestion } = options;
    const { file, notices } = await buildReport(
      opened.map(({ run }) => run),
      {
        ...{ output, clips, onlyQuestion },
        evidenceSpans: evidence ? await readEvidenceSpans(evidence) : undefined,
        cutClips: (run, ...rest) => cutClips(opened[0]?.settings as Settings, run, ...rest),
      },
    );
    for (const notice of notices) options.notify?.(notice);
    return { file };
  });
}

/** The runs' results beside the published ones, for a paper. */
export function table(names: readonly string[], options: Place & { format: 'markdown' | 'latex' }): Promise<string> {
  return withRuns(names, options, async (opened) =>
    resultsTable(await Promise.all(opened.map(({ run }) => readRunResults(run))), options.format),
  );
}

async function cutClips(
  settings: Settings,
  run: RunStore,
  index: number,
  video: ProbedVideo,
  clips: Span[],
): Promise<void> {
  const [question, manifest] = await Promise.all([readStoredQuestion(run, index), run.manifest.get()]);
  if (!question?.source || !manifest) return;
  const maker = new MediaMaker(run.store, await findFfmpeg(settings));
  try {
    const { lacking } = await maker.survey({
      source: question.source,
      video,
      frameSize: manifest.frameSize,
      frames: [],
      clips,
      verify: true,
    });
    if (!lacking) return;
    settings.notify(`Cutting the clips of question ${question.id}`);
    await maker.make(lacking, new AbortController().signal);
  } finally {
    await maker.close();
  }
}
