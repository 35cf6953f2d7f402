import { required } from '../lib/core/failure';
import { defineMethod } from '../lib/core/method';
import { letterOf } from '../lib/core/question';
import { questionValues, render } from '../lib/core/template';
import type { Cluster, ClusterJob, SolvedExample, Tools, Vector } from '../lib/core/tools';
import {
  CAPTION_OPTIONS,
  type Caption,
  type CaptionOptions,
  listCaptions,
  oneLine,
  plainCaptions,
  tagsNote,
  textsOf,
} from './shared/captions';
import { ANSWER_OPTIONS, type AnswerOptions, type AnswerPrompt, chooseAnswer } from './shared/choose-answer';
import { embedClips, needsWithEmbeddings, resolveWithEmbeddings } from './shared/embed-clips';
import { ANSWER_LINES, ANSWER_REQUEST, QUESTION_BLOCK, UNREAD_ANSWER } from './shared/final-answer';
import { LETTER_PROMPT } from './shared/letter-answer';
import { itemAt, numberedLines } from './shared/lists';
import { clipGrid } from './shared/sampling';
import {
  BACKGROUND_OPTIONS,
  BACKGROUND_PROMPTS,
  type BackgroundOptions,
  type BackgroundPrompt,
  describeBackground,
} from './videoevent/background';

type TreeOptions = { clusters: number; maxClusters: number; enough: number; branches: number };
type VideoTreeOptions = CaptionOptions & BackgroundOptions & AnswerOptions & TreeOptions & { examples: number };
type PromptName = BackgroundPrompt | 'keyFrames' | AnswerPrompt;

/** A cluster whose members are clips, and how many levels of the tree to keep from it down: its relevance score. */
type Node = Cluster & { levels: number };

const TOP_SCORE = 3;

export const videotree = defineMethod<VideoTreeOptions, PromptName>({
  name: 'videotree',
  about: 'Clusters the frames, and takes more captions from the clusters that matter more',

  settle: resolveWithEmbeddings,

  needs: (options, given) => ({
    ...needsWithEmbeddings(options, given),
    ...(options.examples > 0 && { examples: options.examples }),
  }),

  async answer(question, tools, options) {
    const clips = clipGrid(tools.span, options.clipSeconds);
    const { vectors, captions: all, notes } = await embedClips(tools, clips, options);
    const captionsOf = async (frames: number[]): Promise<Caption[]> =>
      all
        ? frames.map((clip) => itemAt(all, clip))
        : plainCaptions(
            tools,
            frames.map((clip) => itemAt(clips, clip)),
            options,
          );

    const roots = await widen(tools, vectors, captionsOf, options);
    const frames = await deepen(tools, vectors, roots, options.branches);
    const captions = await captionsOf([...new Set(frames)].sort((a, b) => a - b));

    const background = await describeBackground(question, tools, options, { captions: all });
    const examples = tools.examples.slice(0, options.examples);
    const { choice, evidence } = await chooseAnswer(question, tools, options, {
      values: { captions: listExamples(examples) + listCaptions(captions) + background.text, tags: tagsNote(captions) },
      texts: [...textsOf(captions), ...background.sentences],
    });
    return {
      choice,
      captions: examples.reduce((sum, example) => sum + example.captions.length, captions.length),
      notes: { ...notes, ...background.notes },
      evidence: { ...evidence, captions, background: background.frame },
    };
  },

  options: {
    ...CAPTION_OPTIONS,
    clusters: { default: 8, min: 1, max: 256, about: 'Clusters to start with' },
    maxClusters: { default: 32, min: 1, max: 256, about: 'The number of clusters is doubled up to this' },
    enough: { default: 4, min: 1, about: 'Doubling stops once this many key frames have the top score' },
    branches: { default: 4, min: 2, max: 256, about: 'Sub-clusters of a relevant cluster, at each level' },
    examples: { default: 0, min: 0, max: 32, about: 'Solved questions to show first; they are left out of the score' },
    ...BACKGROUND_OPTIONS,
    ...ANSWER_OPTIONS,
  },

  prompts: {
    ...BACKGROUND_PROMPTS,
    keyFrames: `Here are numbered captions of {count} key frames of a video, in time order.{tags}

{captions}

${QUESTION_BLOCK}

Pick the option that fits best. Then score how much each frame helps with the question: 1 for little, 2 for some, 3 for much. Reply with these four lines:
${ANSWER_LINES}
frame relevance: {count} scores in square brackets, in the order of the frames`,
    letter: LETTER_PROMPT,
    answer: `Here are captions of the frames of a video that matter for a question, in time order.{tags}

{captions}

${ANSWER_REQUEST}`,
  },
});

/** Doubles the number of clusters until enough of their key frames matter, or no more clusters can be had. */
async function widen(
  tools: Tools<PromptName>,
  vectors: Vector[],
  captionsOf: (frames: number[]) => Promise<Caption[]>,
  { clusters: first, maxClusters, enough }: TreeOptions,
): Promise<Node[]> {
  const most = Math.min(Math.max(first, maxClusters), vectors.length);
  for (let k = Math.min(first, most); ; k = Math.min(2 * k, most)) {
    const clusters = itemAt(await cluster(tools, [{ vectors, k, algorithm: 'kmeans' }]), 0);
    const scores = await scoreKeyFrames(tools, await captionsOf(clusters.map(({ representative }) => representative)));
    if (scores.filter((score) => score === TOP_SCORE).length >= enough || k === most || clusters.length < k) {
      return clusters.map((found, index) => ({ ...found, levels: itemAt(scores, index) }));
    }
  }
}

async function scoreKeyFrames(tools: Tools<PromptName>, captions: Caption[]): Promise<number[]> {
  const count = captions.length;
  const [reply] = await tools.stage('key frames', () =>
    tools.ask({
      role: 'reasoner',
      template: tools.prompts.keyFrames,
      values: {
        captions: numberedLines(captions.map(({ text }) => text)),
        count: `${count}`,
        tags: tagsNote(captions),
      },
      reply: { ...UNREAD_ANSWER, 'frame relevance': { kind: 'integers', count, min: 1, max: TOP_SCORE } },
    }),
  );
  return required(reply)['frame relevance'];
}

/** The representatives of the nodes and of their sub-clusters, as deep as each node's score allows. */
async function deepen(tools: Tools<PromptName>, vectors: Vector[], nodes: Node[], branches: number): Promise<number[]> {
  const own = nodes.map(({ representative }) => representative);
  const parents = nodes.filter(({ levels, members }) => levels > 1 && members.length > 1);
  if (parents.length === 0) return own;
  const split = await cluster(
    tools,
    parents.map(({ members }) => ({
      vectors: members.map((clip) => itemAt(vectors, clip)),
      k: branches,
      algorithm: 'ward',
    })),
  );
  const children = parents.flatMap(({ members, levels }, parent) =>
    itemAt(split, parent).map((child) => ({
      members: child.members.map((member) => itemAt(members, member)),
      representative: itemAt(members, child.representative),
      levels: levels - 1,
    })),
  );
  return [...own, ...(await deepen(tools, vectors, children, branches))];
}

function cluster(tools: Tools<PromptName>, jobs: ClusterJob[]): Promise<Cluster[][]> {
  return tools.stage('clusters', () => tools.cluster(jobs));
}

function listExamples(examples: readonly SolvedExample[]): string {
  const solved = examples.map(
    ({ question, label, captions }, index) =>
      `Solved example ${index + 1}, about another video:\n${captions.map(oneLine).join('\n')}\n` +
      `${render(QUESTION_BLOCK, questionValues(question))}\nprediction: ${letterOf(label)}\n\n`,
  );
  return solved.length > 0 ? `${solved.join('')}The video to answer about:\n` : '';
}
