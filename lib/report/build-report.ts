import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../core/failure';
import { InputError } from '../core/input-error';
import { readRunResults } from '../results/stored/run-results';
import type { RunStore } from '../store/runs/run-store';
import { costPlots } from './cost-plots';
import type { Overview } from './page-data';
import { pageHtml } from './page-html';
import { listQuestions, type QuestionListOptions } from './question-list';
import { SideFolder } from './side-folder';
import { sweepPlots } from './sweep-plots';
import { partialNotices, type System, systemsOf } from './systems';
import { otherPublishedGroups, resultGroups } from './tables/result-groups';
import { groupTable } from './tables/results-table';
import { groundingTables, systemTables } from './tables/system-tables';

export interface ReportOptions extends QuestionListOptions {
  /** The page's path. The evidence of `NAME.html` goes in the folder `NAME-files` beside it. */
  output: string;
}

/** Writes the HTML report of some runs or, with `onlyQuestion`, the page of one question. `file` is absolute. */
export async function buildReport(
  runs: RunStore[],
  options: ReportOptions,
): Promise<{ file: string; notices: string[] }> {
  const { output, onlyQuestion, evidenceSpans } = options;
  const read = await Promise.all(runs.map(async (run) => ({ run, results: await readRunResults(run) })));
  const results = read.map((each) => each.results);
  const title = runs.map(({ name }) => name).join(', ');
  const rows = results.flatMap(({ variants }) => variants).flatMap((variant) => variant.rows);
  if (onlyQuestion !== undefined && !rows.some(({ question }) => question.id === onlyQuestion)) {
    throw new InputError(`There is no question "${onlyQuestion}" in ${title}. "vidqa export" lists the ids.`);
  }

  const file = resolve(output);
  await checkWritable(file);
  const folder = new SideFolder(file);
  const { questions, evidenceFiles, notices } = await listQuestions(read, folder, options);
  const { systems, warnings } = systemsOf(results, evidenceSpans);
  const partial = partialNotices(systems);
  const isOverview = onlyQuestion === undefined;

  const html = await pageHtml({
    title,
    systems: systems.map(({ name, model, summary: { departures } }) => ({ name, model, departures })),
    overview: isOverview ? overviewOf(systems, [...partial, ...warnings, ...notices]) : undefined,
    questions,
    folder: folder.address,
    evidenceFiles,
  });
  await writeFile(file, html);
  await folder.removeStale();
  return { file, notices: isOverview ? [...partial, ...notices] : notices };
}

function overviewOf(systems: readonly System[], warnings: string[]): Overview {
  const groups = resultGroups(systems);
  return {
    warnings,
    results: [...groups.map(groupTable), ...groundingTables(systems)],
    details: systems.map(systemTables),
    otherPublished: otherPublishedGroups(systems).map(groupTable),
    costPlots: groups.flatMap(costPlots),
    sweepPlots: sweepPlots(systems),
  };
}

/** Finds a bad path before any clip is cut. */
async function checkWritable(file: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, '', { flag: 'a' });
  } catch (error) {
    throw new InputError(`The report cannot be written to ${file} (${messageOf(error)}). Name another file with -o.`);
  }
}
