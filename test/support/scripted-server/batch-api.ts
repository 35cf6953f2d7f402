import { hashOf } from './hash';
import { readCall } from './read-call';
import { billingRefusal, modelRefusal } from './refusals';
import { errorReply, type Reply } from './reply';
import type { Script } from './script';
import type { Tally } from './stats';

const MAX_REQUESTS = 50_000;
const MAX_FILE_BYTES = 200e6;

interface Line {
  custom_id: string;
  url: string;
  body: unknown;
}

/** Files and batches, held in memory. A batch moves on when it is looked at, so there are no timers. */
export class BatchApi {
  private readonly files = new Map<string, string>();
  private readonly batches = new Map<string, Record<string, any>>();
  private readonly unfinished = new Map<string, { lines: Line[]; tokens: number; since: number }>();
  private readonly held: (() => void)[] = [];
  private ids = 0;

  constructor(
    private readonly script: Script,
    private readonly tally: Tally,
  ) {}

  async handle(method: string, url: URL, body: Buffer, contentType: string): Promise<Reply> {
    const [, , kind, id = '', action] = url.pathname.split('/');
    const route = [method, kind, id && ':id', action].filter(Boolean).join(' ');
    this.advance();
    if (route === 'POST files') return this.upload(body, contentType);
    if (route === 'POST batches') return this.create(JSON.parse(body.toString()));
    if (route === 'GET batches') return this.list(url.searchParams);

    const [file, batch] = [this.files.get(id), this.batches.get(id)];
    if (file !== undefined && route === 'GET files :id content') {
      return { status: 200, body: file, headers: { 'content-type': 'application/octet-stream' } };
    }
    if (route === 'DELETE files :id' && this.files.delete(id)) return ok({ id, object: 'file', deleted: true });
    if (batch && route === 'GET batches :id') return ok(batch);
    if (batch && route === 'POST batches :id cancel') {
      if (!this.unfinished.has(id)) return errorReply(409, { message: `The batch is already ${batch.status}.` });
      return ok(Object.assign(batch, { status: 'cancelling', cancelling_at: seconds() }));
    }
    return errorReply(404, { message: `Not found: ${method} ${url.pathname}` });
  }

  releaseHeld(): void {
    if (!this.script.batch?.holdCreate) for (const release of this.held.splice(0)) release();
  }

  private async upload(body: Buffer, contentType: string): Promise<Reply> {
    const form = await new Response(new Uint8Array(body), { headers: { 'content-type': contentType } }).formData();
    const file = form.get('file') as File;
    if (file.size > MAX_FILE_BYTES) return errorReply(413, { message: 'The file is larger than 200 MB.' });
    const id = this.store(await file.text());
    const facts = { bytes: file.size, filename: file.name, purpose: form.get('purpose') };
    return ok({ id, object: 'file', created_at: seconds(), status: 'processed', ...facts });
  }

  private async create(request: { input_file_id: string }): Promise<Reply> {
    const refusal = billingRefusal(this.script);
    if (refusal) return refusal;
    const input = this.files.get(request.input_file_id);
    if (input === undefined) return errorReply(404, { message: `No such file: ${request.input_file_id}` });
    const lines: Line[] = input.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    const tokens = lines.reduce((sum, line) => sum + readCall(line.url, line.body, this.script).inputTokens, 0);

    const id = `batch_${++this.ids}`;
    const batch = {
      ...{ id, object: 'batch', metadata: null, ...request, status: 'validating', created_at: seconds() },
      ...{ errors: null, output_file_id: null, error_file_id: null },
      request_counts: { total: lines.length, completed: 0, failed: 0 },
    };
    // As at OpenAI, a batch is accepted first and fails validation afterwards.
    const error = this.validate(lines, tokens);
    const next = error
      ? { status: 'failed', failed_at: seconds(), errors: { object: 'list', data: [error] } }
      : { status: 'in_progress', in_progress_at: seconds() };
    this.batches.set(id, { ...batch, ...next });
    if (!error) this.unfinished.set(id, { lines, tokens, since: Date.now() });
    this.tally.stats.batchesCreated++;
    if (this.script.batch?.holdCreate) await new Promise<void>((release) => this.held.push(release));
    return ok(batch);
  }

  private validate(lines: Line[], tokens: number): { code: string; message: string } | undefined {
    if (lines.length > MAX_REQUESTS) return { code: 'too_many_tasks', message: `Over ${MAX_REQUESTS} requests.` };
    if (new Set(lines.map((line) => line.custom_id)).size < lines.length) {
      return { code: 'duplicate_custom_id', message: 'Each custom_id must be unique.' };
    }
    const limit = this.script.batch?.queuedTokenLimit ?? Infinity;
    const queued = [...this.unfinished.values()].reduce((sum, batch) => sum + batch.tokens, tokens);
    if (queued <= limit) return undefined;
    return { code: 'token_limit_exceeded', message: `Enqueued token limit reached. Limit: ${limit} enqueued tokens.` };
  }

  private list(query: URLSearchParams): Reply {
    const newestFirst = [...this.batches.values()].reverse();
    const from = newestFirst.findIndex(({ id }) => id === query.get('after')) + 1;
    const data = newestFirst.slice(from, from + Number(query.get('limit') ?? 20));
    const has_more = from + data.length < newestFirst.length;
    return ok({ object: 'list', data, has_more, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null });
  }

  private advance(): void {
    const { delayMs = 0, expireAt = 1 } = this.script.batch ?? {};
    for (const [id, { since }] of this.unfinished) {
      if (this.batches.get(id)!.status === 'cancelling') this.finish(id, 'cancelled', 0);
      else if (Date.now() - since >= delayMs) this.finish(id, expireAt < 1 ? 'expired' : 'completed', expireAt);
    }
  }

  private finish(id: string, status: string, share: number): void {
    const lines = this.unfinished.get(id)!.lines.map((line) => ({ ...line, hash: hashOf(JSON.stringify(line.body)) }));
    this.unfinished.delete(id);
    const output: string[] = [];
    const errors: string[] = [];
    for (const [index, { custom_id, url, body, hash }] of lines.sort((a, b) => a.hash - b.hash).entries()) {
      const row = { id: `batch_req_${index}`, custom_id, response: null, error: null };
      if (index >= Math.ceil(lines.length * share)) {
        errors.push(JSON.stringify({ ...row, error: { code: `batch_${status}`, message: `The batch ${status}.` } }));
        continue;
      }
      const call = readCall(url, body, this.script);
      const reply: ReturnType<typeof call.answer> = modelRefusal(this.script, call.model) ?? call.answer();
      const response = { status_code: reply.status, request_id: `req_${index}`, body: reply.body };
      (reply.status === 200 ? output : errors).push(JSON.stringify({ ...row, response }));
      if (reply.status === 200) this.tally.served(call, hash, reply.outputTokens ?? 0);
    }
    const fileOf = (rows: string[]) => (rows.length ? this.store(`${rows.join('\n')}\n`) : null);
    Object.assign(this.batches.get(id)!, {
      ...{ status, [`${status}_at`]: seconds(), output_file_id: fileOf(output), error_file_id: fileOf(errors) },
      request_counts: { total: lines.length, completed: output.length, failed: errors.length },
    });
  }

  private store(content: string): string {
    const id = `file-${++this.ids}`;
    this.files.set(id, content);
    return id;
  }
}

function ok(body: unknown): Reply {
  return { status: 200, body };
}

function seconds(): number {
  return Math.floor(Date.now() / 1000);
}
