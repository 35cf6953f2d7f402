import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { cacheFolder } from '../../infra/cache-folder';
import { installNodePackages } from '../../infra/install-node-packages';
import { TEXT_MODEL, VISION_MODEL } from '../../infra/local-model/bundled-models';
import { isGguf } from '../../infra/local-model/gguf-names';
import type { LocalModel } from '../../infra/local-model/local-model';
import { InputError } from '../../lib/core/input-error';
import type { Manifest } from '../../lib/core/manifest';
import type { RunModel } from '../../lib/core/model';
import type { Role } from '../../lib/core/tools';
import { type Endpoint, runModel } from '../../lib/models/endpoint';
import { TRANSFORMERS_PACKAGE } from '../../lib/models/transformers';
import type { Settings } from './settings';

const FREE = { input: 0, output: 0 };
/** Enough for the letters of the most choices that a question may have, beside other likely tokens. */
const TOP_LOGPROBS = 40;

export const isLocalName = (name: string): boolean => /^local(:|$)/.test(name);

/** What `local` or `local:MODEL` stands for in a role. It fetches no chat model and starts none. */
export async function localEndpoint(name: string, role: Role, settings: Settings): Promise<Endpoint> {
  const wanted = name === 'local' ? undefined : name.slice('local:'.length);
  if (role === 'embedder') return embedderEndpoint(name, wanted, settings);
  const looks = role === 'captioner' || role === 'vision';
  if (wanted === undefined) return chatEndpoint(name, looks ? VISION_MODEL : TEXT_MODEL, settings);

  const { ggufFromDisk, ggufFromHub } = await import('../../infra/local-model/gguf-model.js');
  // The whole path, so that the run can be resumed from another folder. No shell expands a ~ after a colon.
  const file = isGguf(wanted) ? resolve(wanted.replace(/^~(?=\/)/, homedir())) : undefined;
  const model = await (file ? ggufFromDisk(file, settings.notify) : ggufFromHub(wanted, settings.notify));
  if (looks && !model.takesPictures) {
    throw new InputError(
      `The ${role} looks at frames, and ${name} has no vision projector: a file such as mmproj-${model.id}.gguf ` +
        `beside it. Use a model that has one, or add --model ${role}=local.`,
    );
  }
  return chatEndpoint(file ? `local:${file}` : name, model, settings);
}

/** A run keeps the bundled model that it began with in a role, whichever one new runs get there. */
export function roleToResume({ name, identity }: RunModel, role: Role): Role {
  return name === 'local' && identity.id === VISION_MODEL.id ? 'vision' : role;
}

/** The names of a run's chat models that stand for a GGUF repository or file. */
export function ggufModelsOf({ models }: Manifest): string[] {
  return Object.entries(models).flatMap(([role, { name }]) =>
    role !== 'embedder' && name.startsWith('local:') ? name : [],
  );
}

function chatEndpoint(name: string, model: LocalModel, { home, notify }: Settings): Endpoint {
  const { id, revision, maxTokens, slots, takesPictures } = model;
  const topLogprobs = takesPictures ? undefined : TOP_LOGPROBS;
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
  const { chooseLocalEmbedder } = await import('../../lib/models/local-embedder.js');
  const runtime = await installNodePackages([TRANSFORMERS_PACKAGE], { optional: true }, notify);
  const embedderFolders = { runtime, cache: cacheFolder() };
  const choice = await chooseLocalEmbedder(id, embedderFolders, notify);
  return {
    ...runModel(name, { id: choice.id, revision: 'transformers.js-fp32', temperature: null }),
    embedderFolders,
    embedsFrames: choice.frames,
    limits: { concurrency: 1 },
    prices: FREE,
    dedicated: false,
  };
}
