import { chatCall } from './chat-call';
import { embeddingsCall } from './embeddings-call';
import type { Call } from './reply';
import type { Script } from './script';

const READERS: Record<string, (request: any, script: Script) => Call> = {
  '/v1/chat/completions': chatCall,
  '/v1/embeddings': embeddingsCall,
};

export function isModelPath(path: string): boolean {
  return Object.hasOwn(READERS, path);
}

/** Throws for a request that is not well formed. */
export function readCall(path: string, request: any, script: Script): Call {
  if (!isModelPath(path)) throw new Error(`There is no endpoint ${path}.`);
  if (typeof request?.model !== 'string') throw new Error("'model' is missing.");
  return READERS[path]!(request, script);
}
