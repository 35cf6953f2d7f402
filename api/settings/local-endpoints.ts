import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { cacheFolder } from '../../infra/cache';
import { installNodePackages, nodePackagesFolder } from '../../infra/install-node-packages';
import { TEXT_MODEL, VISION_MODEL } from '../../infra/local-model/bundled-models';
import { isGguf } from '../../infra/local-model/gguf-names';
import type { LocalModel } from '../../infra/local-model/local-model';
import type { Manifest } from '../../lib/core/manifest';
import type { Role } from '../../lib/core/tools';
import { type Endpoint, runModel } from '../../lib/models/endpoint';
import { SENTENCE_ENCODER, TRANSFORMERS_PACKAGE } from '../../lib/models/providers/transformers';
import type { Settings } from './settings';

const FREE = { input: 0, output: 0 };
/** Enough for the letters of the most choices that a question may have, beside other likely tokens. */
const TOP_LOGPROBS = 40;

const LOCAL_PREFIX = 'local:';

/** Whether a chat model's name is `local:REPO` or `local:FILE`. For the embedder, that form names an ONNX model. */
export const isGgufName = (name = ''): boolean => name.startsWith(LOCAL_PREFIX);

/** Whether vidqa serves the model itself: a bundled one, or one that is named after `local:`. */
export const isLocalName = (name: string): boolean => name === 'local' || isGgufName(name);

const seesFrames = (role: Role): boolean => role === 'captioner' || role === 'vision';

/**
 * The absolute path in `local:FILE`, so that a run resumes from any folder. Shells leave a ~ after a colon unexpanded.
 */
const fileOf = (name: string): string => resolve(name.slice(LOCAL_PREFIX.length).replace(/^~(?=\/)/, homedir()));

/** What `local` or `local:MODEL` stands for in a role. It fetches no chat model and starts none. */
export async function localEndpoint(
  name: string,
  role: Role,
  settings: Settings,
  withProjector: boolean = seesFrames(role),
): Promise<Endpoint> {
  const wanted = name === 'local' ? undefined : name.slice(LOCAL_PREFIX.length);
  if (role === 'embedder') return embedderEndpoint(name, wanted, settings);
  if (wanted === undefined) return chatEndpoint(name, withProjector ? VISION_MODEL : TEXT_MODEL, settings);

  const { ggufFromDisk, ggufFromHub } = await import('../../infra/local-model/gguf-model.js');
  if (!isGguf(wanted)) return chatEndpoint(name, await ggufFromHub(wanted, withProjector, settings.notify), settings);
  const file = fileOf(name);
  return chatEndpoint(LOCAL_PREFIX + file, await ggufFromDisk(file, withProjector, settings.notify), settings);
}

/**
 * Whether a role's model is loaded with its vision projector, given the model names of all of the run's roles. A GGUF
 * model that sees frames in one role gets its projector in the other roles too, so that it is in memory only once.
 */
export function loadsProjector(role: Role, names: Partial<Record<Role, string>>): boolean {
  if (seesFrames(role)) return true;
  if (role === 'embedder' || !isGgufName(names[role])) return false;
  const modelOf = (name = ''): string => (isGguf(name) ? fileOf(name) : name);
  return [names.captioner, names.vision].map(modelOf).includes(modelOf(names[role]));
}

/** The same for a stored run. Some stored runs used the bundled vision model in their text roles too, and keep it. */
export function loadsProjectorOnResume(role: Role, { models }: Manifest): boolean {
  if (models[role]?.identity.id === VISION_MODEL.id && models[role].name === 'local') return true;
  return loadsProjector(role, Object.fromEntries(Object.entries(models).map(([each, { name }]) => [each, name])));
}

/** The names of a run's chat models that stand for a GGUF repository or file. */
export function ggufModelsOf({ models }: Manifest): string[] {
  return Object.entries(models).flatMap(([role, { name }]) => (role !== 'embedder' && isGgufName(name) ? name : []));
}

function chatEndpoint(name: string, model: LocalModel, { home, notify }: Settings): Endpoint {
  const { id, revision, maxTokens, slots } = model;
  // `topLogprobs` is part of a model's identity. Setting it for the bundled vision model would orphan its stored
  // captions.
  const topLogprobs = model === VISION_MODEL ? undefined : TOP_LOGPROBS;
  return {
    ...runModel(name, { id, revision, temperature: 0, maxTokens, grammar: true, topLogprobs }),
    server: { baseUrl: '', maxTokensField: 'max_tokens', timeoutSeconds: 1800 },
    async start() {
      const { startLocalModel } = await import('../../infra/local-model/start-local-model.js');
      return startLocalModel(model, home, notify);
    },
    limits: { concurrency: slots },
    prices: FREE,
    dedicated: false,
  };
}

async function embedderEndpoint(name: string, id: string | undefined, { notify }: Settings): Promise<Endpoint> {
  const embedderFolders = { runtime: nodePackagesFolder([TRANSFORMERS_PACKAGE]), cache: cacheFolder() };
  const install = async (): Promise<{ id: string; frames: boolean }> => {
    await installNodePackages([TRANSFORMERS_PACKAGE], { optional: true }, notify);
    const { chooseLocalEmbedder } = await import('../../lib/models/providers/local-embedder.js');
    return chooseLocalEmbedder(id, embedderFolders, notify);
  };
  // The bundled sentence encoder is known without loading it, so a plan or a replay installs and downloads nothing.
  const choice = id === SENTENCE_ENCODER ? { id, frames: false } : await install();
  return {
    ...runModel(name, { id: choice.id, revision: 'transformers.js-fp32', temperature: null }),
    embedderFolders,
    install: id === SENTENCE_ENCODER ? install : undefined,
    embedsFrames: choice.frames,
    limits: { concurrency: 1 },
    prices: FREE,
    dedicated: false,
  };
}
