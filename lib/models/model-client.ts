import type { OpenAI } from 'openai';
import type { Limits, ModelIdentity } from '../core/model';
import { chatBody, replyOf } from './chat-body';
import type { Server } from './endpoint';
import { leanPost, type Post } from './lean-post';
import { connectOpenAi } from './openai-connection';
import { type Reply, vectorText } from './reply';
import { type ChatRequest, estimateTokens } from './request';
import { statedLimits } from './stated-limits';

export interface ModelResponse {
  replies: Reply[];
  /** What the reply's headers say of the provider's limits. */
  limits: Limits;
}

/** Single requests to one OpenAI-compatible server. It neither waits nor retries. */
export class ModelClient {
  private readonly connection: ReturnType<typeof connectOpenAi>;
  private readonly routes = new Map<string, Promise<Post>>();

  constructor(
    private readonly identity: ModelIdentity,
    readonly server: Server,
  ) {
    this.connection = connectOpenAi(server);
  }

  async chat(request: Omit<ChatRequest, 'key'>, pictures: Buffer[], timeoutMs: number): Promise<ModelResponse> {
    const post = await this.route('/chat/completions');
    const startedAt = performance.now();
    const { data, headers } = await post<OpenAI.ChatCompletion>(
      chatBody(this.identity, this.server, request, pictures),
      timeoutMs,
    );
    const reply = replyOf(data, performance.now() - startedAt);
    // Without counts, every call would be free and no budget would bind.
    reply.input ||= estimateTokens(request);
    if (!data.usage) reply.output = estimateTokens({ prompt: reply.text, footage: [] });
    return { replies: [reply], limits: statedLimits(headers) };
  }

  /** One request. Its tokens and time are divided among the texts. */
  async embed(texts: string[], timeoutMs: number): Promise<ModelResponse> {
    const post = await this.route('/embeddings');
    const startedAt = performance.now();
    // Servers refuse an empty text.
    const input = texts.map((text) => text || ' ');
    const body = { ...this.identity.request, model: this.identity.id, input, encoding_format: 'float' };
    const { data: result, headers } = await post<OpenAI.CreateEmbeddingResponse>(body, timeoutMs);
    if (result.data?.length !== texts.length) throw new Error('The reply does not hold an embedding for each text.');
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
    return { replies, limits: statedLimits(headers) };
  }

  async listModels(timeoutMs: number): Promise<{ id: string; shutdown_date?: string }[]> {
    return (
      await this.connection.openai.models.list({ timeout: timeoutMs, signal: AbortSignal.timeout(2 * timeoutMs) })
    ).data;
  }

  close(): Promise<void> {
    return this.connection.dispatcher.destroy();
  }

  private route(path: string): Promise<Post> {
    const post = this.routes.get(path) ?? leanPost(this.connection.openai, path, this.connection.dispatcher);
    this.routes.set(path, post);
    return post;
  }
}
