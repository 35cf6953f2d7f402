import type { Needs } from '../../lib/core/method';
import { middleOf, type Span } from '../../lib/core/question';
import type { Given, Tools, Vector } from '../../lib/core/tools';
import { type BackgroundOptions, needsWithBackground } from '../videoevent/background';
import { type Caption, type CaptionOptions, plainCaptions } from './plain-captions';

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

export function needsWithEmbeddings(options: BackgroundOptions, given: Given): Needs {
  const needs = needsWithBackground(options, ['reasoner', 'embedder']);
  return { ...needs, videos: needs.videos || embedsFrames(given) };
}

function embedsFrames(given: Given): boolean {
  return given.videos && given.frameEmbeddings;
}
