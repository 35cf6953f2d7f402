import { openAsBlob } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import type { OpenAI } from 'openai';
import type { Batch } from 'openai/resources/batches';
import type { Dispatcher } from 'undici';
import type { Server } from '../endpoint';
import { connectOpenAi } from '../openai-connection';
import type { SentBatch } from './open-batches';

export const CHAT_URL = '/v1/chat/completions';
export const CALL_TIMEOUT_MS = 30_000;
const UPLOAD_TIMEOUT_MS = 30 * 60_000;
/** The provider's clock may differ from ours. */
const CLOCK_MARGIN_MS = 24 * 3_600_000;

/** A line of a batch's output or error file. */
export interface OutputLine {
  custom_id: string;
  response?: { status_code: number; body?: { error?: object } } | null;
  error?: object | null;
}

/** Single requests to a provider's files and batches. It neither waits nor retries. */
export class BatchClient {
  private readonly dispatcher: Dispatcher;
  private readonly openai: OpenAI;

  constructor(server: Server) {
    ({ openai: this.openai, dispatcher: this.dispatcher } = connectOpenAi(server, CALL_TIMEOUT_MS));
  }

  async upload(path: string, signal: AbortSignal): Promise<string> {
    const file = new File([await openAsBlob(path)], 'vidqa.jsonl');
    return (await this.openai.files.create({ file, purpose: 'batch' }, { signal, timeout: UPLOAD_TIMEOUT_MS })).id;
  }

  create({ file, tag }: SentBatch): Promise<Batch> {
    const metadata = { vidqa: tag };
    return this.openai.batches.create({ input_file_id: file, endpoint: CHAT_URL, completion_window: '24h', metadata });
  }

  /** By its id or, where its creation was never confirmed, by its tag. */
  async find({ id, tag, at }: SentBatch): Promise<Batch | undefined> {
    if (id) return this.openai.batches.retrieve(id);
    for await (const batch of this.openai.batches.list({ limit: 100 })) {
      if (batch.metadata?.vidqa === tag) return batch;
      if (batch.created_at * 1000 < at - CLOCK_MARGIN_MS) break;
    }
    return undefined;
  }

  async cancel(id: string): Promise<void> {
    await this.openai.batches.cancel(id);
  }

  async *lines({ output_file_id, error_file_id }: Batch): AsyncGenerator<OutputLine> {
    for (const file of [output_file_id, error_file_id]) {
      const body = file && (await this.openai.files.content(file)).body;
      if (!body) continue;
      for await (const line of createInterface({ input: Readable.fromWeb(body as ReadableStream) })) {
        if (line.trim()) yield JSON.parse(line);
      }
    }
  }

  /** Files count against the account's storage. One that stays does no other harm. */
  async deleteFiles(files: (string | undefined)[]): Promise<void> {
    await Promise.allSettled(files.map((file) => file && this.openai.files.delete(file)));
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
