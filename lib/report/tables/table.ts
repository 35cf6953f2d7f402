/** Plain text throughout: each format escapes it in its own way. */
export interface Table {
  title: string;
  headings: string[];
  /** How many of the first columns hold words. The others hold figures. */
  wordColumns: number;
  sections: { title?: string; own?: boolean; rows: string[][] }[];
  notes: string[];
}

/** Markup, math, emoji codes, what starts a link by itself, and what would start a list inside a note. */
const MARKDOWN_SPECIAL = /[\\`*_[\]<>|$&~#@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=^\d+)[.)](?= )/gi;

export function markdownTable({ title, headings, wordColumns, sections, notes }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [
    `### ${escapeMarkdown(title)}`,
    '',
    line(headings.map(escapeMarkdown)),
    line(headings.map((_, column) => (column < wordColumns ? '---' : '---:'))),
    ...sections.flatMap((section) => [
      ...(section.title ? [line(headings.map(() => '').with(0, `**${escapeMarkdown(section.title)}**`))] : []),
      ...section.rows.map((row) => line(row.map(escapeMarkdown))),
    ]),
    '',
    ...notes.map((note) => `- ${escapeMarkdown(note)}`),
    '',
  ].join('\n');
}

function escapeMarkdown(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(MARKDOWN_SPECIAL, '\\$&');
}

const LATEX_ESCAPES: Record<string, string> = {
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
  const line = (cells: string[]): string => `${cells.map(escapeLatex).join(' & ')} \\\\`;
  return [
    '% Needs \\usepackage{booktabs,graphicx}',
    '\\begin{table*}',
    '\\centering',
    `\\caption{${escapeLatex(title)}}`,
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${headings.map((_, column) => (column < wordColumns ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    line(headings),
    ...sections.flatMap((section) => [
      '\\midrule',
      ...(section.title ? [`\\multicolumn{${headings.length}}{l}{\\emph{${escapeLatex(section.title)}}} \\\\`] : []),
      ...section.rows.map(line),
    ]),
    '\\bottomrule',
    '\\end{tabular}}',
    `\\par\\smallskip{\\footnotesize\\raggedright ${escapeLatex(notes.join(' '))}\\par}`,
    '\\end{table*}',
    '',
  ].join('\n');
}

function escapeLatex(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\\^~<>|`–[*{}$&#_%]/g, (character) => LATEX_ESCAPES[character] ?? `\\${character}`);
}
