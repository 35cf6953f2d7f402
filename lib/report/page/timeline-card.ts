import * as Plot from '@observablehq/plot';
import { middleOf, type Span } from '../../core/question';
import { timeOf } from '../figures';
import type { AnswerEvidence } from '../page-data';
import { chart, legend, NARROW } from './chart';
import { type Child, card } from './element';

type Relevance = NonNullable<AnswerEvidence['relevance']>;
type Caption = Span & { text: string };

/** Where in the video the answer came from: on the relevance curve where there is one, else on a strip. */
export function timelineCard(evidence: AnswerEvidence): Child {
  const { relevance, span, background, events = [], captions = [], annotated = [] } = evidence;
  if (!relevance && events.length + captions.length + annotated.length === 0) return undefined;

  const heightAt = (time: number): number => (relevance ? smoothedAt(relevance, time) : 0);
  const top = relevance ? Math.max(...relevance.raw.map((score) => score ?? relevance.threshold)) : 0.5;
  const spans = { x1: 'start', x2: 'end' };
  const marks = [
    Plot.ruleX(span ? [span.start, span.end] : [], { strokeOpacity: 0 }),
    Plot.rectX(events, { ...spans, fill: 'var(--event)' }),
    Plot.ruleY(annotated, { ...spans, y: () => top, dy: -6, stroke: 'var(--good)', strokeWidth: 6 }),
    relevance ? curveMarks(relevance) : Plot.ruleY([0], { stroke: 'var(--line)' }),
    Plot.ruleX(background ? [background.time] : [], { stroke: 'var(--violet)', strokeWidth: 2 }),
  ];
  const title = relevance ? 'Relevance' : 'Timeline';
  const keys: [present: unknown, key: string, label: string][] = [
    [relevance, 'line.raw', 'Raw'],
    [relevance, 'line.smoothed', 'Smoothed'],
    [relevance, 'line.threshold', 'Threshold'],
    [events.length, 'area', 'Events'],
    [captions.length, 'dot.caption', 'Captions in the prompt'],
    [background, 'line.background', 'Background frame'],
    [annotated.length, 'line.annotated', 'Annotated evidence'],
  ];
  return card(
    title,
    chart(title, (width) => ({
      height: relevance ? 290 : 90,
      ...(!relevance && { marginTop: 4, marginLeft: 20 }),
      x: { label: 'Time', labelAnchor: 'center', ticks: width / 90, tickFormat: timeOf },
      y: relevance
        ? { label: 'Score', grid: true, nice: true, zero: new Set(relevance.raw).size <= 2, insetTop: 12 }
        : { axis: null, domain: [-1, 1] },
      marks: [
        ...marks,
        Plot.dot(captions, {
          x: middleOf,
          y: (caption: Caption) => heightAt(middleOf(caption)),
          r: width < NARROW ? 2 : 3.5,
          fill: 'var(--warm)',
          title: ({ start, text }: Caption) => `${timeOf(start)} ${text}`,
        }),
      ],
    })),
    legend(keys.filter(([present]) => present).map(([, key, label]) => [key, label])),
  );
}

function curveMarks({ clips, raw, smoothed, threshold }: Relevance): Plot.Markish {
  const x = clips.map(middleOf);
  return [
    Plot.lineY(raw, { x, stroke: 'var(--muted)', strokeOpacity: 0.55, strokeWidth: 1, ariaDescription: 'raw' }),
    Plot.ruleY([threshold], { strokeDasharray: '5 4', ariaDescription: 'threshold' }),
    Plot.lineY(smoothed, { x, stroke: 'var(--accent)', strokeWidth: 2.5, ariaDescription: 'smoothed' }),
  ];
}

function smoothedAt({ clips, smoothed, threshold }: Relevance, time: number): number {
  return smoothed[clips.findLastIndex(({ start }) => start <= time)] ?? threshold;
}
