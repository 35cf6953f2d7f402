import type { Limits, ModelIdentity, Prices, RunModel } from '../core/model';
import { digestOf } from '../store/digest';
import type { EmbedderFolders } from './providers/transformers';

export interface Server {
  baseUrl: string;
  apiKey?: string;
  /** The variable that holds the key, for messages. */
  apiKeyEnv?: string;
  maxTokensField: 'max_tokens' | 'max_completion_tokens';
  /** The longest wait for a reply. */
  timeoutSeconds: number;
  /** `service_tier`. It changes a reply's price, not the reply. */
  serviceTier?: string;
  /** How many input tokens the provider lets wait in batches. */
  batchTokens?: number;
}

/** A model as a worker knows it, from the worker's own settings. With neither way to call it, it only replays. */
export interface Endpoint extends RunModel {
  server?: Server;
  /** For a model that vidqa serves itself: starts its server, unless that is running, and tells how to reach it. */
  start?(): Promise<Pick<Server, 'baseUrl' | 'apiKey'>>;
  /** It is an embedder that runs in this process. */
  embedderFolders?: EmbedderFolders;
  /** Installs that embedder's runtime and checks that its model can be had, where that is still to be done. */
  install?(): Promise<unknown>;
  /** That embedder takes frames as well as text. */
  embedsFrames?: boolean;
  limits: Limits;
  prices?: Prices;
  /** Only workers that name it serve it. */
  dedicated: boolean;
}

/**
 * Whose quota a call counts against: the account, the server and the model's id, whatever the sampling. A model's `key`
 * says whose replies they are, and `server.baseUrl` where to get them. A local model's port is no part of its quota.
 */
export function quotaKey({ identity, server, start }: Endpoint): string {
  return digestOf([identity.id, start ? identity.revision : server?.baseUrl, server?.apiKeyEnv]).slice(0, 12);
}

export function runModel(name: string, identity: ModelIdentity): RunModel {
  return { name, key: digestOf(identity), identity: JSON.parse(JSON.stringify(identity)) };
}
