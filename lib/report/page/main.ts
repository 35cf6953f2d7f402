import { DATA_ELEMENT, type Overview, type PageData } from '../page-data';
import { currentAddress } from './address';
import { costView } from './cost-view';
import { type Child, element, fill } from './element';
import { questionView } from './question-view';
import { questionsView } from './questions-view';
import { resultsView } from './results-view';
import { sweepsView } from './sweeps-view';

const data: PageData = JSON.parse(document.getElementById(DATA_ELEMENT)?.textContent ?? '');
const [tabs, content] = [element('nav'), element('main')];

function viewsOf(overview: Overview): Record<string, () => Child> {
  return {
    Results: () => resultsView(overview, data),
    Cost: () => costView(overview),
    ...(overview.sweepPlots.length > 0 && { Sweeps: () => sweepsView(overview) }),
    Questions() {
      const opened = data.questions[Number(currentAddress().get('question') ?? -1)];
      return opened ? questionView(opened, data) : questionsView(data);
    },
  };
}

function showOverview(overview: Overview): void {
  const views = viewsOf(overview);
  const names = Object.keys(views);
  const shown = names.find((name) => name.toLowerCase() === currentAddress().get('view')) ?? 'Results';
  const tab = (name: string): HTMLElement =>
    element('a', { href: `#view=${name.toLowerCase()}`, ariaCurrent: String(name === shown) }, name);
  const warnings = shown === 'Questions' ? [] : overview.warnings.map((text) => element('p', {}, text));
  fill(tabs, names.map(tab));
  fill(content, warnings.length > 0 && element('div.warning', {}, warnings), views[shown]?.());
}

function show(): void {
  if (data.overview) showOverview(data.overview);
  else fill(content, ...data.questions.map((question) => questionView(question, data)));
  scrollTo(0, 0);
}

document.title = `${data.title} · vidqa`;
const heading = element('h1', {}, element('small', {}, 'vidqa'), data.title);
document.body.append(element('header', {}, element('div', {}, heading, tabs)), content);
addEventListener('hashchange', show);
show();
