import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gguf } from '@huggingface/gguf';
import { InputError } from '../../lib/core/input-error';
import { buildOnce, cacheFolder } from '../cache';
import { checksum, download, fetchText, hubFileUrl, hubUrl } from '../download';
import type { Notify } from '../notify';
import { withLock } from '../with-lock';
import { isProjector, modelName, modelsAmong, partsOf, projectorOf } from './gguf-names';
import { type LocalModel, NoProjector } from './local-model';

const REPOSITORY = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+))?$/;
/** The usual balance of size and quality, which llama.cpp also picks. */
const DEFAULT_QUANTIZATION = 'Q4_K_M';
const SERVING = { maxTokens: 2048, slots: 2, contextTokens: 16_384 };

interface HubFile {
  path: string;
  size: number;
  lfs: { oid: string };
}

/** A repository's large files, as they were when it was first used. */
interface Listing {
  commit: string;
  files: HubFile[];
}

/** The model in a GGUF file, with the projector that lies beside it if that is wanted. */
export async function ggufFromDisk(file: string, withProjector: boolean, notify: Notify): Promise<LocalModel> {
  const parts = partsOf(file);
  const [text = file] = parts;
  const missing = parts.find((part) => !existsSync(part));
  if (missing) throw new InputError(`There is no model file ${missing}. Give the path of a GGUF file after "local:".`);
  if (isProjector(file)) throw new InputError(`${file} is a vision projector. Name the model's own file beside it.`);
  const folder = dirname(file);
  const vision = withProjector ? join(folder, findProjector(text, await readdir(folder), folder)) : undefined;

  const files = vision ? [...parts, vision] : parts;
  const stamps = (await Promise.all(files.map((each) => stat(each)))).map(({ size, mtimeMs }) => [size, mtimeMs]);
  const checksums = await cached([files, stamps], notify, async () => {
    await checkChatModel(text);
    notify(`Reading ${file} through, to tell its replies from other models' (first use only)`);
    return Promise.all(files.map(checksum));
  });
  return { ...describe(text, checksums), takesPictures: withProjector, fetch: async () => ({ text, vision }) };
}

/** The model that `OWNER/NAME[:QUANTIZATION]` stands for on Hugging Face. Its files are not downloaded yet. */
export async function ggufFromHub(name: string, withProjector: boolean, notify: Notify): Promise<LocalModel> {
  const [, repository, quantization] = REPOSITORY.exec(name) ?? [];
  if (!repository) {
    throw new InputError(`local:${name} names no model. Write local:OWNER/NAME[:QUANTIZATION], or local:FILE.gguf.`);
  }
  // The listing is cached, so that a resumed run gets the same weights and needs no network. `chooseFiles` throws
  // if the model is not in it, which keeps such a listing out of the cache.
  const listing = await cached(name, notify, async () => {
    const fresh = await readListing(repository);
    chooseFiles(repository, fresh, quantization, false);
    return fresh;
  });
  const { commit } = listing;
  const files = chooseFiles(repository, listing, quantization, withProjector);
  const [first] = files as [HubFile];
  const projector = withProjector ? files.at(-1) : undefined;
  const placeOf = ({ path }: HubFile): string => join(cacheFolder(), 'models', repository, commit, path);

  async function fetchOnce(file: HubFile): Promise<void> {
    if (existsSync(placeOf(file))) return;
    notify(`Downloading ${file.path} from ${repository} (${(file.size / 1e9).toFixed(1)} GB, first use only)`);
    await download(hubFileUrl(repository as string, commit, file.path), file.lfs.oid, placeOf(file), notify);
  }
  return {
    ...describe(
      first.path,
      files.map(({ lfs }) => lfs.oid),
    ),
    takesPictures: withProjector,
    async fetch() {
      for (const file of files) await withLock(placeOf(file), () => fetchOnce(file));
      return { text: placeOf(first), vision: projector && placeOf(projector) };
    },
  };
}

/** A model is identified by its name and checksums, so it is the same whether it came from the hub or from the disk. */
function describe(path: string, checksums: string[]): Omit<LocalModel, 'takesPictures' | 'fetch'> {
  return { id: modelName(path), revision: digest(checksums), ...SERVING };
}

async function checkChatModel(file: string): Promise<void> {
  const { metadata } = await gguf(file, { allowLocalFile: true }).catch((error: Error) => {
    throw new InputError(`${file} is not a GGUF model (${error.message}). Download it again.`);
  });
  if (!('tokenizer.chat_template' in metadata)) {
    throw new InputError(`${file} has no chat template. Use the chat or "instruct" form of the model.`);
  }
}

async function readListing(repository: string): Promise<Listing> {
  const remedy = 'download the model yourself and give local:FILE.gguf';
  const read = async <T>(route: string): Promise<T> => {
    const text = await fetchText(`${hubUrl()}/api/models/${repository}${route}`).catch((error: Error) => {
      throw new InputError(
        `The repository ${repository} cannot be read: ${error.message.replace(/\.?$/, '.')} Check its name and the ` +
          `network. If it needs a login, ${remedy}.`,
      );
    });
    return JSON.parse(text);
  };
  const { sha: commit, gated } = await read<{ sha: string; gated?: false | string }>('');
  if (gated) throw new InputError(`The repository ${repository} needs a login, so ${remedy}.`);
  const listed = await read<Partial<HubFile>[]>(`/tree/${commit}?recursive=true`);
  return { commit, files: listed.filter((file): file is HubFile => file.lfs !== undefined) };
}

/** A model's parts, then its projector if one is wanted. */
function chooseFiles(
  repository: string,
  { files }: Listing,
  quantization: string | undefined,
  withProjector: boolean,
): HubFile[] {
  const paths = files.map(({ path }) => path);
  const model = chooseModel(repository, modelsAmong(paths), quantization);
  return [...partsOf(model), ...(withProjector ? [findProjector(model, paths, repository)] : [])].map((path) => {
    const file = files.find((each) => each.path === path);
    if (!file) throw new InputError(`${repository} lacks ${path}. Choose another quantization or repository.`);
    return file;
  });
}

function findProjector(model: string, paths: string[], place: string): string {
  const projector = projectorOf(model, paths);
  if (projector) return projector;
  const others = paths.filter(isProjector).join(', ');
  const unclear =
    others &&
    ` Nothing shows that ${others} belongs to it: keep it beside the model as mmproj-${modelName(model)}.gguf.`;
  throw new NoProjector(
    `The run looks at frames, and ${modelName(model)} has no vision projector in ${place}.${unclear} ` +
      'Another model can take the frames: --model captioner=local --model vision=local.',
  );
}

function chooseModel(repository: string, models: string[], quantization: string | undefined): string {
  if (models.length === 0) {
    throw new InputError(`${repository} has no GGUF model. Name a repository that has: many end in "-GGUF".`);
  }
  const wanted = quantization ?? DEFAULT_QUANTIZATION;
  const ending = new RegExp(`(^|[-_.])${wanted.replaceAll('.', '\\.')}$`, 'i');
  const fitting = models.filter((path) => ending.test(modelName(path)));
  const exact = fitting.filter((path) => modelName(path).length === wanted.length);
  const only = [exact, fitting, quantization ? [] : models].find((found) => found.length === 1)?.[0];
  if (only) return only;
  throw new InputError(
    `${repository} has ${fitting.length > 0 ? 'several models' : 'no model'} in ${wanted}. Write local:${repository}:NAME ` +
      `with one of these names, or with its ending: ${models.map(modelName).join(', ')}.`,
  );
}

/** Computes a value once, and keeps it as JSON in the user's cache folder. */
async function cached<T>(key: unknown, notify: Notify, compute: () => Promise<T>): Promise<T> {
  const folder = join(cacheFolder(), 'models', 'known', digest(key));
  await buildOnce(folder, notify, async (empty) =>
    writeFile(join(empty, 'model.json'), JSON.stringify(await compute())),
  );
  return JSON.parse(await readFile(join(folder, 'model.json'), 'utf8'));
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}
