import { type PlotOptions, plot } from '@observablehq/plot';
import { percent } from '../figures';
import { element } from './element';

export const NARROW = 560;

export const ACCURACY_AXIS: PlotOptions['y'] = {
  label: 'Accuracy (%)',
  grid: true,
  nice: true,
  ticks: 6,
  inset: 10,
  tickFormat: (value: number) => percent(value).replace(/\.0$/, ''),
};

/** A plot that is drawn again at each new width, so that its text keeps its size. */
export function chart(description: string, optionsAt: (width: number) => PlotOptions): HTMLElement {
  const box = element('div.chart');
  let drawnWidth = 0;
  new ResizeObserver(() => {
    const width = box.clientWidth;
    if (width === 0 || width === drawnWidth) return;
    drawnWidth = width;
    const shared = { width, marginTop: 28, marginBottom: 42, ariaLabel: description, style: { fontSize: '12px' } };
    requestAnimationFrame(() => box.replaceChildren(plot({ ...shared, ...optionsAt(width) })));
  }).observe(box);
  return box;
}

/** Each key is a class that draws a swatch, or a colour for a dot. */
export function legend(items: [key: string, label: string][]): HTMLElement {
  const swatch = (key: string): HTMLElement => {
    if (!key.startsWith('#')) return element(`i.swatch.${key}`);
    const dot = element('i.swatch.dot');
    dot.style.background = key;
    return dot;
  };
  return element(
    'p.legend',
    {},
    items.map(([key, label]) => element('span', {}, swatch(key), label)),
  );
}
