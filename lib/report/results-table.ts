import type { RunResults } from '../results/stored/run-results';
import { systemsOf } from './systems';
import { groupTable } from './tables/group-table';
import { latexTable } from './tables/latex-table';
import { markdownTable } from './tables/markdown-table';
import { resultGroups } from './tables/result-groups';

const WRITERS = { markdown: markdownTable, latex: latexTable };

/** A table for each set of questions: the runs' variants, then the published figures on those questions. */
export function resultsTable(runs: RunResults[], format: 'markdown' | 'latex'): string {
  return resultGroups(systemsOf(runs).systems).map(groupTable).map(WRITERS[format]).join('\n');
}
