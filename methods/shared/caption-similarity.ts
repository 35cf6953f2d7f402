import type { Question } from '../../lib/core/question';
import type { Tools } from '../../lib/core/tools';

/** Ego4D's marks of who acts, such as #C. No question has them, so they would only blur a comparison. */
const TAG = /(?<!\S)#[a-z]*(?!\S)/gi;

/** Each choice after the question, as one statement of what the video may show. */
export function statementsOf({ question, choices }: Question): string[] {
  return choices.map((choice) => `${question.trim()} ${choice.trim()}`);
}

/** A row for each caption, of its cosine similarities to `queries`. */
export function captionSimilarities(tools: Tools<never>, captions: string[], queries: string[]): Promise<number[][]> {
  // Servers refuse to embed an empty text.
  return tools.similarity({ texts: captions.map((text) => text.replace(TAG, '').trim() || '-'), to: queries });
}
