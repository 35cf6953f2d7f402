import { joinNeeds, type Needs, type Stated } from '../../lib/core/method';
import { middleOf, type Span } from '../../lib/core/question';
import type { Given, Tools, Vector } from '../../lib/core/tools';
import { type BackgroundOptions, backgroundNeeds, resolveBackground } from '../videoevent/background';
import { type Caption, type CaptionOptions, plainCaptions } from './captions';
import { type AnswerOptions, answerNeeds, resolveAnswerBy } from './choose-answer';

export interface EmbeddedClips {
  vectors: Vector[];
  /** Every clip's caption, where those were embedded. */
  captions?: Caption[];
  notes?: Record<string, number>;
}

/** A vector per clip: of its middle frame where frames can be embedded, else of its caption. */
export async function embedClips(
  tools: Tools<'caption'>,
  clips: Span[],
  options: CaptionOptions,
): Promise<EmbeddedClips> {
  if (embedsFrames(tools.given)) {
    return { vectors: await tools.stage('embeddings', () => tools.embed({ frames: clips.map(middleOf) })) };
  }
  const captions = await plainCaptions(tools, clips, options);
  const vectors = await tools.stage('embeddings', () => tools.embed({ texts: captions.map(({ text }) => text) }));
  return { vectors, captions, notes: { "questions that embedded the captions' text in place of frames": 1 } };
}

/**
 * A run has one embedder. Where it has to embed frames it is CLIP, which compares texts poorly, so `auto` avoids that.
 */
export function resolveWithEmbeddings<O extends BackgroundOptions & AnswerOptions>(
  options: O,
  given: Given,
  stated: Stated,
): O {
  const comparesTexts = !embedsFrames(given);
  return resolveAnswerBy(resolveBackground(options, given, stated, comparesTexts), given, stated, comparesTexts);
}

export function needsWithEmbeddings(options: BackgroundOptions & AnswerOptions, given: Given): Needs {
  const own: Needs = { roles: ['reasoner', 'embedder'], videos: embedsFrames(given) };
  return joinNeeds(own, backgroundNeeds(options), answerNeeds(options));
}

function embedsFrames(given: Given): boolean {
  return given.videos && given.frameEmbeddings;
}
