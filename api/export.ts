import { type ExportOptions, exportResults } from '../lib/results/export/export-results';
import { readRunResults } from '../lib/results/stored/run-results';
import type { Place } from './settings/settings';
import { withRun } from './settings/with-run';

/** A run's predictions as the text of a file. */
export function exportRun(name: string, options: Place & ExportOptions): Promise<string> {
  return withRun(name, options, async ({ run, settings }) => {
    const { text, notices } = exportResults(await readRunResults(run), options);
    for (const notice of notices) settings.notify(notice);
    return text;
  });
}
