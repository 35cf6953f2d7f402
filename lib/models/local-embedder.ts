import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type * as Transformers from '@huggingface/transformers';
import { InputError } from '../core/input-error';

type Library = typeof Transformers;

/** Vectors have unit length. */
export interface LocalEmbedder {
  embedTexts(texts: string[]): Promise<Float32Array[]>;
  embedImages(jpegs: Buffer[]): Promise<Float32Array[]>;
}

interface EmbedderChoice {
  id: string;
  /** It takes frames as well as text. */
  frames: boolean;
}

interface Config {
  model_type: string | null;
  max_position_embeddings?: number;
  text_config?: { max_position_embeddings?: number };
  vision_config?: unknown;
}

const DEFAULT_MODEL = 'Xenova/clip-vit-base-patch32';
const TEXT_ONLY_MODEL = 'Xenova/all-MiniLM-L6-v2';
/** The text length of CLIP models whose config leaves it unsaid. */
const CLIP_TOKENS = 77;
const FULL_PRECISION = { dtype: 'fp32' } as const;

/** Checks the model that the user named, a Hugging Face id or a folder, or picks the default. */
export async function chooseLocalEmbedder(
  id: string | undefined,
  cacheFolder: string,
  notify: (line: string) => void,
): Promise<EmbedderChoice> {
  const library = await loadLibrary(cacheFolder);
  const describe = async (model: string): Promise<EmbedderChoice> => ({
    id: model,
    frames: (await readConfig(library, model)).model_type === 'clip',
  });
  if (id !== undefined) return describe(existsSync(join(id, 'config.json')) ? resolve(id) : id);

  // Remembered, so that a resumed run gets the same model and needs no network.
  const refusal = join(cacheFolder, 'embedders', 'default-refused');
  if (!existsSync(refusal)) {
    try {
      return await describe(DEFAULT_MODEL);
    } catch (error) {
      if (![403, 404].includes(hubStatus((error as Error).cause) ?? 0)) throw error;
    }
  }
  const choice = await describe(TEXT_ONLY_MODEL);
  await mkdir(dirname(refusal), { recursive: true });
  await writeFile(refusal, '');
  notify(
    `The model hub refused ${DEFAULT_MODEL}, so the embedder is ${TEXT_ONLY_MODEL}, which takes text only. ` +
      `To ask again, delete ${refusal}.`,
  );
  return choice;
}

/** Loads a CLIP model (frames and text) or a sentence encoder (text), and downloads it on first use. */
export async function openLocalEmbedder(id: string, cacheFolder: string): Promise<LocalEmbedder> {
  const library = await loadLibrary(cacheFolder);
  const config = await readConfig(library, id);
  const open = config.model_type === 'clip' ? openClip : openSentenceEncoder;
  return open(library, id, config).catch((error) => explain(id, error));
}

async function openClip(library: Library, id: string, config: Config): Promise<LocalEmbedder> {
  const tokenize = await openTokenizer(library, id, config.text_config?.max_position_embeddings ?? CLIP_TOKENS);
  const processor = await library.AutoImageProcessor.from_pretrained(id);
  const textModel = await library.CLIPTextModelWithProjection.from_pretrained(id, FULL_PRECISION);
  const imageModel = await library.CLIPVisionModelWithProjection.from_pretrained(id, FULL_PRECISION);
  return {
    embedTexts: oneByOne(async (text) => (await textModel(tokenize(text))).text_embeds),
    embedImages: oneByOne(async (jpeg) => {
      const image = await library.RawImage.fromBlob(new Blob([new Uint8Array(jpeg)]));
      return (await imageModel(await processor(image))).image_embeds;
    }),
  };
}

async function openSentenceEncoder(library: Library, id: string, config: Config): Promise<LocalEmbedder> {
  const tokenize = await openTokenizer(library, id, config.max_position_embeddings ?? Number.POSITIVE_INFINITY);
  const model = await library.AutoModel.from_pretrained(id, FULL_PRECISION);
  return {
    embedTexts: oneByOne(async (text) => (await model(tokenize(text))).last_hidden_state.mean(1)),
    embedImages: async () => {
      throw new InputError(`The embedder ${id} takes text only. For frames, use a CLIP model: ${DEFAULT_MODEL}.`);
    },
  };
}

/** Batches would be padded, which moves the last digits, and a stored vector must depend on its input alone. */
function oneByOne<Input>(
  embed: (input: Input) => Promise<Transformers.Tensor>,
): (inputs: Input[]) => Promise<Float32Array[]> {
  return async (inputs) => {
    const vectors: Float32Array[] = [];
    for (const input of inputs)
      vectors.push(Float32Array.from((await embed(input)).normalize(2, -1).data as Float32Array));
    return vectors;
  };
}

async function openTokenizer(
  library: Library,
  id: string,
  positions: number,
): Promise<(text: string) => Record<string, Transformers.Tensor>> {
  const tokenizer = await library.AutoTokenizer.from_pretrained(id);
  const limit = Math.min(positions, tokenizer.model_max_length);
  return (text) => {
    const ids = tokenizer.encode(text);
    // The library's own truncation drops the closing token, which is where CLIP reads its result.
    if (ids.length > limit) ids.splice(limit - 1, ids.length - limit);
    const input_ids = new library.Tensor('int64', BigInt64Array.from(ids, BigInt), [1, ids.length]);
    return { input_ids, attention_mask: library.ones_like(input_ids) };
  };
}

async function readConfig(library: Library, id: string): Promise<Config> {
  const config: Config = await library.AutoConfig.from_pretrained(id).catch((error) => explain(id, error));
  if (config.vision_config && config.model_type !== 'clip') {
    throw new InputError(`The embedder ${id} is a ${config.model_type} model. Use a CLIP model or a sentence encoder.`);
  }
  return config;
}

function explain(id: string, cause: Error): never {
  const problem = `The embedder ${id} could not be loaded: ${cause.message}`;
  if (cause.name !== 'ModelFileNotFoundError') throw new Error(problem, { cause });
  const remedy = `Give a Hugging Face id or a folder with ONNX weights, such as ${TEXT_ONLY_MODEL}.`;
  throw Object.assign(new InputError(`${problem} ${remedy}`), { cause });
}

function hubStatus(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}

async function loadLibrary(cacheFolder: string): Promise<Library> {
  const library = await import('@huggingface/transformers').catch((error: Error) => {
    throw new InputError(
      'Local embeddings need the optional package @huggingface/transformers. Install again with ONNXRUNTIME_NODE_INSTALL=skip set, ' +
        `or give the embedder an OpenAI-compatible server. (${error.message})`,
    );
  });
  // Set for the whole library, because some of its look-ups ignore the option of the same name.
  library.env.cacheDir = join(cacheFolder, 'embedders');
  library.env.remoteHost = process.env.HF_ENDPOINT || 'https://huggingface.co';
  return library as Library;
}
