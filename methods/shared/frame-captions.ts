import type { Span } from '../../lib/core/question';
import type { Tools } from '../../lib/core/tools';
import { type Caption, withTexts } from './plain-captions';

/** The middles of `count` equal parts of a span. */
export function frameTimes({ start, end }: Span, count: number): number[] {
  return Array.from({ length: count }, (_, index) => start + ((index + 0.5) / count) * (end - start));
}

/** The captioner's captions of single frames. */
export async function frameCaptions(
  tools: Tools<never>,
  times: number[],
  template: string,
  maxTokens: number,
): Promise<Caption[]> {
  const instants = times.map((time) => ({ start: time, end: time }));
  return withTexts(instants, await tools.stage('captions', () => tools.caption(instants, { template, maxTokens })));
}

export const QUESTION_CAPTION_PROMPT = `Describe this picture briefly. Mention whatever in it bears on this question: {question}`;
