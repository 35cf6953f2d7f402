import type { Table } from './table';

/** Markup, math, emoji codes, what starts a link by itself, and what would start a list inside a note. */
const SPECIAL = /[\\`*_[\]<>|$&~#@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=^\d+)[.)](?= )/gi;

export function markdownTable({ title, headings, wordColumns, sections, notes }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [
    `### ${escaped(title)}`,
    '',
    line(headings.map(escaped)),
    line(headings.map((_, column) => (column < wordColumns ? '---' : '---:'))),
    ...sections.flatMap((section) => [
      ...(section.title ? [line(headings.map(() => '').with(0, `**${escaped(section.title)}**`))] : []),
      ...section.rows.map((row) => line(row.map(escaped))),
    ]),
    '',
    ...notes.map((note) => `- ${escaped(note)}`),
    '',
  ].join('\n');
}

function escaped(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(SPECIAL, '\\$&');
}
