import { required } from '../lib/core/failure';
import { InputError } from '../lib/core/input-error';
import { defineMethod, joinNeeds } from '../lib/core/method';
import type { Tools, Vector } from '../lib/core/tools';
import {
  CAPTION_OPTIONS,
  CAPTION_PROMPT,
  type CaptionOptions,
  oneLine,
  plainCaptions,
  sentencesOf,
  tagsNote,
} from './shared/captions';
import {
  ANSWER_OPTIONS,
  type AnswerOptions,
  type AnswerPrompt,
  answerNeeds,
  chooseAnswer,
  resolveAnswerBy,
} from './shared/choose-answer';
import { ANSWER_REQUEST } from './shared/final-answer';
import { LETTER_PROMPT } from './shared/letter-answer';
import { evenChunks, itemAt, numberedFields, numberedLines } from './shared/lists';
import { clipGrid } from './shared/sampling';
import { SUMMARY_PROMPT, SUMMARY_WORDS, summarise } from './shared/summarise';

type LangRepoOptions = CaptionOptions & AnswerOptions & { chunks: string; mergeWindow: number; summaryWords: number };
type PromptName = 'caption' | 'rewrite' | 'summary' | AnswerPrompt;

/** A line of the repository, and how many captions it stands for. */
interface Entry {
  text: string;
  count: number;
}

/** Entries to merge, in time order. */
type Group = Entry[];

const MERGED_SHARE = 0.25;

export const langrepo = defineMethod<LangRepoOptions, PromptName>({
  name: 'langrepo',
  about: 'Merges similar captions in passes, summarises what is left in chunks, and answers from the summaries',

  settle(options, ...run) {
    if (/^[1-9]\d{0,3}(?:\+[1-9]\d{0,3}){0,9}$/.test(options.chunks)) return resolveAnswerBy(options, ...run);
    throw new InputError(`langrepo: chunks=${options.chunks} must give the chunks of each pass, as in 4 or 2+2.`);
  },

  needs: (options) => joinNeeds({ roles: ['reasoner', 'embedder'], captions: true }, answerNeeds(options)),

  async answer(question, tools, options) {
    const captions = await plainCaptions(tools, clipGrid(tools.span, options.clipSeconds), options);
    let chunks: Entry[][] = [captions.map(({ text }) => ({ text, count: 1 }))];
    let unmerged = 0;
    for (const count of options.chunks.split('+').map(Number)) {
      chunks = evenChunks(chunks.flat(), count);
      const groups = await similarGroups(tools, chunks, options.mergeWindow);
      const rewritten = await rewrite(tools, groups);
      unmerged += groups.flat().length - rewritten.size;
      chunks = chunks.map((chunk, index) => merged(chunk, itemAt(groups, index), rewritten));
    }

    const parts = chunks.map((chunk) =>
      chunk.map(({ text, count }) => ({ text: count > 1 ? `${text} (x${count})` : text })),
    );
    const summaries = await summarise(tools, parts, options.summaryWords);
    const { choice, evidence } = await chooseAnswer(question, tools, options, {
      values: { captions: summaries.join('\n\n'), tags: tagsNote(captions) },
      texts: summaries.flatMap(sentencesOf),
    });
    return {
      choice,
      captions: captions.length,
      notes: unmerged > 0 ? { 'groups that the model left out, kept unmerged': unmerged } : undefined,
      evidence,
    };
  },

  options: {
    ...CAPTION_OPTIONS,
    chunks: { default: '4', on: { nextqa: '2+2', intentqa: '1' }, about: 'The chunks of each pass, joined by +' },
    mergeWindow: { default: 4, min: 2, on: { nextqa: 2 }, about: 'One entry in this many is a destination of merges' },
    summaryWords: SUMMARY_WORDS,
    ...ANSWER_OPTIONS,
  },

  prompts: {
    caption: CAPTION_PROMPT,
    rewrite: `Each numbered line below is a group of similar captions of a video, separated by " | ".{tags}

{groups}

Rewrite each group as one sentence of about 20 words that keeps all its details. Reply with {count} lines and nothing else. Each has a group's number, a colon, and its sentence.`,
    summary: SUMMARY_PROMPT,
    letter: LETTER_PROMPT,
    answer: `Here are summaries of the parts of a video, in time order.{tags}

{captions}

${ANSWER_REQUEST}`,
  },
});

/**
 * The groups to merge in each chunk. Every `window`-th entry is a destination. The other entries that are nearest to
 * one, up to a quarter of the chunk, are grouped with it.
 */
async function similarGroups(tools: Tools<PromptName>, chunks: Entry[][], window: number): Promise<Group[][]> {
  const entries = chunks.filter((chunk) => mergesIn(chunk) > 0).flat();
  if (entries.length === 0) return chunks.map(() => []);
  const destinationOf = await tools.stage('embeddings', async () => {
    const vectors = await tools.embed({ texts: entries.map(({ text }) => text) });
    const vectorOf = new Map(entries.map((entry, index) => [entry, itemAt(vectors, index)]));
    const jobs = chunks.flatMap((chunk) => {
      const destinations = chunk.filter((_, index) => index % window === 0);
      const among = destinations.flatMap((entry): Vector | [] => vectorOf.get(entry) ?? []);
      return chunk.flatMap((source, index) => {
        const to = vectorOf.get(source);
        return to && index % window !== 0 ? [{ source, destinations, to, among }] : [];
      });
    });
    const matches = await tools.nearest(jobs.map(({ to, among }) => ({ to, among })));
    return new Map(
      jobs.map(({ source, destinations }, job) => {
        const { index, similarity } = itemAt(matches, job);
        return [source, { source, destination: itemAt(destinations, index), similarity }];
      }),
    );
  });

  return chunks.map((chunk) => {
    const best = chunk
      .flatMap((entry) => destinationOf.get(entry) ?? [])
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, mergesIn(chunk));
    const leaderOf = new Map(
      best.flatMap(({ source, destination }) => [[source, destination] as const, [destination, destination] as const]),
    );
    const groups = new Map<Entry, Group>();
    for (const entry of chunk) {
      const leader = leaderOf.get(entry);
      if (leader) groups.set(leader, [...(groups.get(leader) ?? []), entry]);
    }
    return [...groups.values()];
  });
}

function mergesIn(chunk: Entry[]): number {
  return Math.floor(chunk.length * MERGED_SHARE);
}

/** One call per chunk that has groups. A group that the reply leaves out has no sentence. */
async function rewrite(tools: Tools<PromptName>, groupsByChunk: Group[][]): Promise<Map<Group, string>> {
  const calls = groupsByChunk.filter((groups) => groups.length > 0);
  if (calls.length === 0) return new Map();
  const replies = await tools.stage('merging', () =>
    tools.ask({
      role: 'reasoner',
      template: tools.prompts.rewrite,
      values: { tags: tagsNote(calls.flat(2)) },
      items: calls.map((groups) => ({
        values: {
          groups: numberedLines(groups.map((group) => group.map(({ text }) => text).join(' | '))),
          count: `${groups.length}`,
        },
      })),
      reply: numberedFields(Math.max(...calls.map((groups) => groups.length)), { kind: 'text' }),
    }),
  );
  const sentences = new Map<Group, string>();
  for (const [call, groups] of calls.entries()) {
    const lines = required(replies[call]);
    for (const [index, group] of groups.entries()) {
      const sentence = lines[index + 1];
      if (sentence) sentences.set(group, oneLine(sentence));
    }
  }
  return sentences;
}

/** The chunk with each rewritten group as one entry, in the place of its first member. */
function merged(chunk: Entry[], groups: Group[], sentences: Map<Group, string>): Entry[] {
  const replacements = new Map<Entry, Entry[]>();
  for (const group of groups) {
    const text = sentences.get(group);
    if (text === undefined) continue;
    const count = group.reduce((sum, entry) => sum + entry.count, 0);
    for (const [index, entry] of group.entries()) replacements.set(entry, index === 0 ? [{ text, count }] : []);
  }
  return chunk.flatMap((entry) => replacements.get(entry) ?? entry);
}
