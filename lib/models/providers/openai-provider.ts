import type { APIError, OpenAI } from 'openai';
import { QuestionFailure } from '../../core/failure';
import type { ModelIdentity } from '../../core/model';
import type { Server } from '../endpoint';
import { vectorText } from '../reply';
import { estimateTokens, type ModelRequest } from '../request';
import { openAiBatches } from './openai-batches';
import { chatBody, replyOf } from './openai-chat';
import { classifyError, statedLimits } from './openai-errors';
import { OpenAiHttp } from './openai-http';
import { type BatchApi, type Provider, ProviderError } from './provider';

const TEXTS_PER_CALL = 64;
const PING_MS = 5000;

export interface ListedModel {
  id: string;
  shutdown_date?: string;
  owned_by?: string;
}

/** Any server that speaks OpenAI's API: hosted ones, vLLM, SGLang, llama.cpp and vidqa's own local models. */
export class OpenAiProvider implements Provider {
  readonly batches: BatchApi;
  private readonly http: OpenAiHttp;

  constructor(
    private readonly identity: ModelIdentity,
    readonly server: Server,
  ) {
    this.http = new OpenAiHttp(server);
    this.batches = openAiBatches(this.http.openai, identity, server);
  }

  groupSize({ isEmbedding }: ModelRequest): number {
    return isEmbedding ? TEXTS_PER_CALL : 1;
  }

  async send(requests: ModelRequest[], pictures: Buffer[], timeoutMs: number): ReturnType<Provider['send']> {
    const [first] = requests as [ModelRequest];
    if (first.isEmbedding && pictures.length > 0) {
      throw new QuestionFailure('method error', 'The embedder takes text only. Check tools.given.frameEmbeddings.');
    }
    try {
      return await (first.isEmbedding ? this.embed(requests, timeoutMs) : this.chat(first, pictures, timeoutMs));
    } catch (error) {
      throw new ProviderError(classifyError(error, this.server));
    }
  }

  /** Some servers have no such route, and a restricted key may not read it. `unlisted` then has their answer. */
  async listModels(timeoutMs: number): Promise<{ models: ListedModel[] } | { unlisted: string }> {
    try {
      return { models: await this.list(timeoutMs) };
    } catch (error) {
      const { status = 0 } = error as Partial<APIError>;
      if ([403, 404, 405].includes(status)) return { unlisted: String(status) };
      throw new ProviderError(classifyError(error, this.server));
    }
  }

  ping(): Promise<string | undefined> {
    return this.list(PING_MS).then(
      () => undefined,
      (error: Partial<APIError>) => (error.status ? undefined : error.message),
    );
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private async list(timeout: number): Promise<ListedModel[]> {
    return (await this.http.openai.models.list({ timeout, signal: AbortSignal.timeout(2 * timeout) })).data;
  }

  private async chat(request: ModelRequest, pictures: Buffer[], timeoutMs: number): ReturnType<Provider['send']> {
    const body = chatBody(this.identity, this.server, request, pictures);
    const { data, headers, ms } = await this.http.post<OpenAI.ChatCompletion>('/chat/completions', body, timeoutMs);
    const reply = replyOf(data, ms);
    // Without counts, every call would be free and no budget would bind.
    reply.input ||= estimateTokens(request);
    if (!data.usage) reply.output = estimateTokens({ prompt: reply.text, footage: [] });
    return { replies: [reply], limits: statedLimits(headers) };
  }

  /** The call's tokens and time are divided among the texts. */
  private async embed(requests: ModelRequest[], timeoutMs: number): ReturnType<Provider['send']> {
    // Servers refuse an empty text.
    const input = requests.map(({ prompt }) => prompt || ' ');
    const body = { ...this.identity.request, model: this.identity.id, input, encoding_format: 'float' };
    const { data, headers, ms } = await this.http.post<OpenAI.CreateEmbeddingResponse>('/embeddings', body, timeoutMs);
    if (data.data?.length !== input.length) throw new Error('The reply does not hold an embedding for each text.');
    const tokens = data.usage?.prompt_tokens ?? 0;
    const replies = data.data
      .toSorted((a, b) => a.index - b.index)
      .map(({ embedding }, index) => ({
        text: vectorText(Float32Array.from(embedding)),
        input: Math.floor((tokens + index) / input.length),
        output: 0,
        ms: Math.round(ms / input.length),
        served: data.model ?? '',
      }));
    return { replies, limits: statedLimits(headers) };
  }
}
