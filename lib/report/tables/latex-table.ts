import type { Table } from './table';

const SPELLINGS: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '^': '\\textasciicircum{}',
  '~': '\\textasciitilde{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '`': '\\textasciigrave{}',
  '–': '--',
  // At the start of a row, these would be read as arguments of the line break before it.
  '[': '{[}',
  '*': '{*}',
};

export function latexTable({ title, headings, wordColumns, sections, notes }: Table): string {
  const line = (cells: string[]): string => `${cells.map(escaped).join(' & ')} \\\\`;
  return [
    '% Needs \\usepackage{booktabs,graphicx}',
    '\\begin{table*}',
    '\\centering',
    `\\caption{${escaped(title)}}`,
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${headings.map((_, column) => (column < wordColumns ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    line(headings),
    ...sections.flatMap((section) => [
      '\\midrule',
      ...(section.title ? [`\\multicolumn{${headings.length}}{l}{\\emph{${escaped(section.title)}}} \\\\`] : []),
      ...section.rows.map(line),
    ]),
    '\\bottomrule',
    '\\end{tabular}}',
    `\\par\\smallskip{\\footnotesize\\raggedright ${escaped(notes.join(' '))}\\par}`,
    '\\end{table*}',
    '',
  ].join('\n');
}

function escaped(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\\^~<>|`–[*{}$&#_%]/g, (character) => SPELLINGS[character] ?? `\\${character}`);
}
