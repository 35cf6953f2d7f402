import type { Field, FieldValue } from '../../lib/core/reply-format';
import type { CallStep, CallValue } from '../../lib/core/steps';
import type { Cluster, ClusterJob } from '../../lib/core/tools';

/** `low` and `high` give every number its least or its greatest value; `expected` draws each at random. */
export const SCENARIOS = ['low', 'expected', 'high'] as const;
export type Scenario = (typeof SCENARIOS)[number];

const CHARACTERS_PER_TOKEN = 4;
const CHARACTERS_PER_WORD = 6;
const UNCAPPED_TOKENS = 300;
const UNCAPPED_WORDS = 25;
/** How much of its cap a text takes. */
const FULLNESS: Record<Scenario, number> = { low: 0.2, expected: 0.5, high: 1 };

/**
 * A usable reply to a request, made up from its key: the same request gets the same one, and others get other texts.
 * `textLength` is the mean length of the stage's real replies, where there are any.
 */
export function standIn(
  { reply, letters, maxTokens = UNCAPPED_TOKENS }: CallStep,
  key: string,
  scenario: Scenario,
  textLength: number | undefined,
): { value: CallValue; tokens: number } {
  const draw = drawing(key, scenario);
  const text = (length: number): string => key.slice(0, 8).padEnd(Math.round(length), ' word').trimEnd();
  if (letters) {
    // Likely enough for a method to take the reply for a letter.
    return { value: { scores: Array.from({ length: letters }, () => draw(-4, -1)), lowest: -10 }, tokens: 1 };
  }
  if (!reply) {
    const tokens = maxTokens * FULLNESS[scenario];
    return { value: text(textLength ?? tokens * CHARACTERS_PER_TOKEN), tokens };
  }

  const valueFor = (field: Field): FieldValue => {
    if (field.kind === 'choice') return draw(0, reply.choices.length - 1);
    if (field.kind === 'text')
      return text((field.maxWords ?? UNCAPPED_WORDS) * CHARACTERS_PER_WORD * FULLNESS[scenario]);
    if (field.kind === 'integer') return draw(field.min, field.max);
    return new Array<number>(field.count).fill(0).map(() => draw(field.min, field.max));
  };
  const value: Record<string, FieldValue> = {};
  let tokens = 0;
  for (const [label, field] of Object.entries(reply.format)) {
    const made = valueFor(field);
    value[label] = made;
    // A label's colon and line break take a token each, and so do a list's numbers and commas.
    const own =
      typeof made === 'number' ? 1 : typeof made === 'string' ? made.length / CHARACTERS_PER_TOKEN : 2 * made.length;
    tokens += label.length / CHARACTERS_PER_TOKEN + 2 + own;
  }
  return { value, tokens };
}

/** Whole numbers within inclusive bounds, seeded by a request's key. */
export function drawing(key: string, scenario: Scenario): (min: number, max: number) => number {
  if (scenario !== 'expected') return (min, max) => (scenario === 'low' ? min : max);
  let state = Number.parseInt(key.slice(0, 8), 16);
  return (min, max) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return min + Math.floor((state / 2 ** 32) * (max - min + 1));
  };
}

/** Runs of equal length, where the vectors' numbers are not known. */
export function standInClusters({ vectors, k }: ClusterJob): Cluster[] {
  const count = Math.min(k, new Set(vectors).size);
  const edge = (cluster: number): number => Math.floor((cluster * vectors.length) / count);
  return Array.from({ length: count }, (_, cluster) => {
    const [from, to] = [edge(cluster), edge(cluster + 1)];
    return { members: Array.from({ length: to - from }, (_, at) => from + at), representative: (from + to) >> 1 };
  });
}
