import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { messageOf } from '../../../lib/core/failure';
import { LOOPBACK } from '../../ports';
import { type ModelSettings, openTextModel, PromptTooLong, type TextReply } from './text-model';

export interface ServerSettings extends ModelSettings {
  id: string;
  port: number;
  keyFile: string;
}

/** The part of OpenAI's chat API that vidqa sends to a local model, with llama.cpp's `grammar`. */
const CHAT_REQUEST = z.object({
  messages: z.tuple([z.object({ role: z.literal('user'), content: z.string('image input is not supported') })]),
  max_tokens: z.int().positive(),
  grammar: z.string().optional(),
  top_logprobs: z.int().positive().optional(),
});

type HttpReply = [status: number, body: unknown];

/** Serves one text model on loopback. It listens only once the model is loaded. */
export async function startServer(settings: ServerSettings): Promise<void> {
  const key = await readFile(settings.keyFile, 'utf8');
  const complete = await openTextModel(settings);

  async function respond(request: IncomingMessage, signal: AbortSignal): Promise<HttpReply> {
    if (request.url === '/health') return [200, { status: 'ok' }];
    if (request.headers.authorization !== `Bearer ${key}`) return refusal(401, 'authentication_error', 'Wrong key.');
    if (request.url !== '/v1/chat/completions') return refusal(404, 'not_found_error', 'No such route.');
    const { data, error } = CHAT_REQUEST.safeParse(await json(request));
    if (error) return refusal(400, 'invalid_request_error', z.prettifyError(error));
    const { messages, max_tokens: maxTokens, grammar, top_logprobs: topLogprobs } = data;
    const reply = await complete({ prompt: messages[0].content, maxTokens, grammar, topLogprobs, signal });
    return [200, completionOf(reply, settings.id)];
  }

  createServer(async (request, response) => {
    const abandoned = new AbortController();
    response.on('close', () => abandoned.abort());
    const [status, body] = await respond(request, abandoned.signal).catch((error: unknown) =>
      error instanceof PromptTooLong
        ? refusal(400, 'exceed_context_size_error', error.message)
        : refusal(500, 'server_error', messageOf(error)),
    );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).listen(settings.port, LOOPBACK);
}

function refusal(status: number, type: string, message: string): HttpReply {
  return [status, { error: { code: status, type, message } }];
}

function completionOf({ text, finish, top, input, cached, output }: TextReply, model: string): unknown {
  const logprobs = top && { content: [{ ...top[0], top_logprobs: top }] };
  return {
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message: { role: 'assistant', content: text }, finish_reason: finish, logprobs }],
    usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
  };
}
