import { messageOf } from '../../core/failure';
import { InputError } from '../../core/input-error';
import type { Endpoint } from '../endpoint';
import { vectorText } from '../reply';
import { type LocalEmbedder, openLocalEmbedder } from './local-embedder';
import { OpenAiProvider } from './openai-provider';
import type { Provider } from './provider';
import type { EmbedderFolders } from './transformers';

/** Undefined for an endpoint that only replays stored replies. */
export function openProvider({ identity, server, embedderFolders }: Endpoint): Provider | undefined {
  if (server) return new OpenAiProvider(identity, server);
  return embedderFolders && embedderProvider(identity.id, embedderFolders);
}

/** An embedder that runs in this process. It is loaded at its first call. */
function embedderProvider(id: string, folders: EmbedderFolders): Provider {
  let loading: Promise<LocalEmbedder> | undefined;
  return {
    // Texts take under half the time when they go together.
    groupSize: ({ footage }) => (footage.length > 0 ? 1 : Infinity),

    async send(requests, [picture]) {
      loading ??= openLocalEmbedder(id, folders).catch((error: unknown) => {
        loading = undefined;
        throw new InputError(messageOf(error));
      });
      const embedder = await loading;
      const startedAt = performance.now();
      const vectors = picture
        ? [await embedder.embedImage(picture)]
        : await embedder.embedTexts(requests.map(({ prompt }) => prompt));
      const ms = Math.round((performance.now() - startedAt) / requests.length);
      const replies = vectors.map((vector) => ({ text: vectorText(vector), input: 0, output: 0, ms, served: id }));
      return { replies, limits: {} };
    },
  };
}
