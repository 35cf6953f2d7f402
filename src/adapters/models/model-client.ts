import OpenAI, { type ClientOptions } from 'openai';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Limits, ModelIdentity } from '../../core/model';
import { chatBody, replyOf } from './chat-body';
import type { Server } from './endpoint';
import { type LeanInit, leanFetch } from './lean-fetch';
import { type Reply, vectorText } from './reply';
import type { ChatRequest } from './request';
import { statedLimits } from './stated-limits';

/** The client's own time-out misses a stalled body, so it is set out of the way of `leanFetch`'s. */
const NEVER_MS = 2 ** 31 - 1;

export interface Delivery {
  replies: Reply[];
  /** What the reply's headers say of the provider's limits. */
  limits: Limits;
}

/** Options that keep the `openai` client from reading any key or URL from the environment by itself. */
export function clientOptions({ baseUrl, apiKey, apiKeyEnv }: Server): ClientOptions {
  return {
    baseURL: baseUrl,
    apiKey: apiKey ?? 'none',
    adminAPIKey: null,
    ...(apiKeyEnv !== 'OPENAI_API_KEY' && { organization: null, project: null }),
    ...(!apiKey && { defaultHeaders: { Authorization: null } }),
    maxRetries: 0,
    logLevel: 'off',
  };
}

/** Keep-alive connections, through the environment's proxy for all but loopback. */
export function connectionPool(): Dispatcher {
  const { no_proxy, NO_PROXY } = process.env;
  return new EnvHttpProxyAgent({ noProxy: `${no_proxy ?? NO_PROXY ?? ''},localhost,127.0.0.1,[::1]` });
}

/** Single requests to one OpenAI-compatible server. It neither waits nor retries. */
export class ModelClient {
  private readonly dispatcher = connectionPool();
  private readonly openai: OpenAI;

  constructor(
    private readonly identity: ModelIdentity,
    readonly server: Server,
  ) {
    this.openai = new OpenAI({ ...clientOptions(server), timeout: NEVER_MS, fetch: leanFetch(this.dispatcher) });
  }

  async chat(request: Omit<ChatRequest, 'key'>, pictures: Buffer[], timeoutMs: number): Promise<Delivery> {
    const startedAt = performance.now();
    const body = chatBody(this.identity, this.server, request, pictures);
    const response = await this.openai.chat.completions.create(body, within(timeoutMs)).asResponse();
    const reply = replyOf(await response.json(), performance.now() - startedAt);
    return { replies: [reply], limits: statedLimits(response.headers) };
  }

  /** One request. Its tokens and time are divided among the texts. */
  async embed(texts: string[], timeoutMs: number): Promise<Delivery> {
    const startedAt = performance.now();
    // Servers refuse an empty text.
    const input = texts.map((text) => text || ' ');
    const body = { ...this.identity.request, model: this.identity.id, input, encoding_format: 'float' as const };
    const { data: result, response } = await this.openai.embeddings.create(body, within(timeoutMs)).withResponse();
    if (result?.data?.length !== texts.length) throw new Error('The reply does not hold an embedding for each text.');
    const ms = Math.round((performance.now() - startedAt) / texts.length);
    const tokens = result.usage?.prompt_tokens ?? 0;
    const replies = result.data
      .toSorted((a, b) => a.index - b.index)
      .map(({ embedding }, index) => ({
        text: vectorText(Float32Array.from(embedding)),
        input: Math.floor((tokens + index) / texts.length),
        output: 0,
        ms,
        served: result.model ?? '',
      }));
    return { replies, limits: statedLimits(response.headers) };
  }

  async listModels(timeoutMs: number): Promise<{ id: string; shutdown_date?: string }[]> {
    return (await this.openai.models.list(within(timeoutMs))).data;
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}

function within(timeoutMs: number): OpenAI.RequestOptions {
  return { fetchOptions: { timeoutMs } satisfies LeanInit as OpenAI.RequestOptions['fetchOptions'] };
}
