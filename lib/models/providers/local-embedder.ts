import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../core/input-error';
import {
  type EmbedderFolders,
  type Inputs,
  loadTransformers,
  type ModelConfig,
  SENTENCE_ENCODER,
  type Tensor,
  type Transformers,
} from './transformers';

/** Vectors have unit length. */
export interface LocalEmbedder {
  embedTexts(texts: string[]): Promise<Float32Array[]>;
  embedImage(jpeg: Buffer): Promise<Float32Array>;
}

interface EmbedderChoice {
  id: string;
  /** It takes frames as well as text. */
  frames: boolean;
}

const DEFAULT_MODEL = 'Xenova/clip-vit-base-patch32';
/** The text length of CLIP models whose config leaves it unsaid. */
const CLIP_TOKENS = 77;
/** Threads that spin while they wait for the next batch would starve Temporal on a small machine. */
const SESSION = { dtype: 'fp32', session_options: { extra: { session: { intra_op: { allow_spinning: '0' } } } } };

/** Checks the model that the user named, a Hugging Face id or a folder, or picks the default. */
export async function chooseLocalEmbedder(
  id: string | undefined,
  folders: EmbedderFolders,
  notify: (line: string) => void,
): Promise<EmbedderChoice> {
  const library = loadTransformers(folders);
  const describe = async (model: string): Promise<EmbedderChoice> => ({
    id: model,
    frames: (await readConfig(library, model)).model_type === 'clip',
  });
  if (id !== undefined) return describe(existsSync(join(id, 'config.json')) ? resolve(id) : id);

  // Remembered, so that a resumed run gets the same model and needs no network.
  const refusal = join(folders.cache, 'embedders', 'default-refused');
  if (!existsSync(refusal)) {
    try {
      return await describe(DEFAULT_MODEL);
    } catch (error) {
      if (![403, 404].includes(hubStatus((error as Error).cause) ?? 0)) throw error;
    }
  }
  const choice = await describe(SENTENCE_ENCODER);
  await mkdir(dirname(refusal), { recursive: true });
  await writeFile(refusal, '');
  notify(
    `The model hub refused ${DEFAULT_MODEL}, so the embedder is ${SENTENCE_ENCODER}, which takes text only. ` +
      `To ask again, delete ${refusal}.`,
  );
  return choice;
}

/** Loads a CLIP model (frames and text) or a sentence encoder (text), and downloads it on first use. */
export async function openLocalEmbedder(id: string, folders: EmbedderFolders): Promise<LocalEmbedder> {
  const library = loadTransformers(folders);
  const config = await readConfig(library, id);
  const open = config.model_type === 'clip' ? openClip : openSentenceEncoder;
  return open(library, id, config).catch((error) => explain(id, error));
}

async function openClip(library: Transformers, id: string, config: ModelConfig): Promise<LocalEmbedder> {
  const positions = config.text_config?.max_position_embeddings ?? CLIP_TOKENS;
  const processor = await library.AutoImageProcessor.from_pretrained(id);
  const textModel = await library.CLIPTextModelWithProjection.from_pretrained(id, SESSION);
  const imageModel = await library.CLIPVisionModelWithProjection.from_pretrained(id, SESSION);
  return {
    embedTexts: await textEmbedder(library, id, positions, async (inputs) => (await textModel(inputs)).text_embeds),
    async embedImage(jpeg) {
      const image = await library.RawImage.fromBlob(new Blob([new Uint8Array(jpeg)]));
      return (await imageModel(await processor(image))).image_embeds.normalize(2, -1).data;
    },
  };
}

async function openSentenceEncoder(library: Transformers, id: string, config: ModelConfig): Promise<LocalEmbedder> {
  const model = await library.AutoModel.from_pretrained(id, SESSION);
  const embed = async (inputs: Inputs): Promise<Tensor> => (await model(inputs)).last_hidden_state.mean(1);
  return {
    embedTexts: await textEmbedder(library, id, config.max_position_embeddings ?? Number.POSITIVE_INFINITY, embed),
    embedImage: async () => {
      throw new InputError(`The embedder ${id} takes text only. For frames, use a CLIP model: ${DEFAULT_MODEL}.`);
    },
  };
}

/**
 * Embeds texts in batches of equal length. Padding would move a vector's last digits, and a stored vector must depend
 * on its own text alone.
 */
async function textEmbedder(
  library: Transformers,
  id: string,
  positions: number,
  embed: (inputs: Inputs) => Promise<Tensor>,
): Promise<LocalEmbedder['embedTexts']> {
  const tokenizer = await library.AutoTokenizer.from_pretrained(id);
  const limit = Math.min(positions, tokenizer.model_max_length);
  return async (texts) => {
    const batches = new Map<number, { index: number; ids: number[] }[]>();
    for (const [index, text] of texts.entries()) {
      const ids = tokenizer.encode(text);
      // The library's own truncation drops the closing token, which is where CLIP reads its result.
      if (ids.length > limit) ids.splice(limit - 1, ids.length - limit);
      batches.set(ids.length, [...(batches.get(ids.length) ?? []), { index, ids }]);
    }
    const vectors = new Array<Float32Array>(texts.length);
    for (const [length, batch] of batches) {
      const tokens = BigInt64Array.from(
        batch.flatMap(({ ids }) => ids),
        BigInt,
      );
      const input_ids = new library.Tensor('int64', tokens, [batch.length, length]);
      const { data } = (await embed({ input_ids, attention_mask: library.ones_like(input_ids) })).normalize(2, -1);
      const width = data.length / batch.length;
      for (const [row, { index }] of batch.entries()) vectors[index] = data.slice(row * width, (row + 1) * width);
    }
    return vectors;
  };
}

async function readConfig(library: Transformers, id: string): Promise<ModelConfig> {
  const config = await library.AutoConfig.from_pretrained(id).catch((error) => explain(id, error));
  if (config.vision_config && config.model_type !== 'clip') {
    throw new InputError(`The embedder ${id} is a ${config.model_type} model. Use a CLIP model or a sentence encoder.`);
  }
  return config;
}

function explain(id: string, cause: Error): never {
  const problem = `The embedder ${id} could not be loaded: ${cause.message}`;
  if (cause.name !== 'ModelFileNotFoundError') throw new Error(problem, { cause });
  const remedy = `Give a Hugging Face id or a folder with ONNX weights, such as ${SENTENCE_ENCODER}.`;
  throw Object.assign(new InputError(`${problem} ${remedy}`), { cause });
}

function hubStatus(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}
