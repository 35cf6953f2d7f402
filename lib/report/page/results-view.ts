import { NO_FIGURE } from '../figures';
import type { Overview, PageData } from '../page-data';
import type { Table } from '../tables/table';
import { type Child, card, element, note, wrappable } from './element';

export function resultsView({ results, details, otherPublished }: Overview, { systems }: PageData): Child {
  return [
    results.map((table) => card(table.title, tableElement(table))),
    card(
      'Usage, failures and settings',
      details.map((tables, system) =>
        fold(
          systems[system]?.name ?? '',
          element(
            'div.tiles',
            {},
            tables.map((table) => element('div', {}, element('h3', {}, table.title), tableElement(table))),
          ),
        ),
      ),
    ),
    card(
      'Other published results',
      otherPublished.map((table) => fold(table.title, tableElement(table))),
    ),
  ];
}

function fold(title: string, content: Child): HTMLElement {
  return element('details', {}, element('summary', {}, wrappable(title)), content);
}

function tableElement({ headings, wordColumns, sections, notes }: Table): Child {
  const row = (tag: 'th' | 'td', cells: string[]): HTMLElement =>
    element(
      'tr',
      {},
      cells.map((cell, column) =>
        column < wordColumns
          ? element(`${tag}.words`, {}, wrappable(cell))
          : element(cell === NO_FIGURE ? 'td.figure.absent' : `${tag}.figure`, {}, cell),
      ),
    );
  const heading = (title: string): HTMLElement =>
    element('tr.section', {}, element('th', { colSpan: headings.length }, element('span', {}, title)));
  const bodies = sections.map(({ title, own, rows }) =>
    element(
      own ? 'tbody.own' : 'tbody',
      {},
      title && heading(title),
      rows.map((cells) => row('td', cells)),
    ),
  );
  const table = element('table', {}, element('thead', {}, row('th', headings)), bodies);
  return [element('div.scroll', { tabIndex: 0 }, table), notes.map(note)];
}
