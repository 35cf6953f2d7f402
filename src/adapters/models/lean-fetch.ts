import type { Dispatcher } from 'undici';

export type LeanInit = RequestInit & { timeoutMs?: number };

/**
 * As much of `fetch` as the `openai` client uses for a JSON call, at a fraction of the CPU time: it makes no web
 * streams. It resolves with the whole body, so a stalled or cut one is a connection error. It follows no redirect,
 * so a key goes to no other URL.
 */
export function leanFetch(dispatcher: Dispatcher): (url: string | URL | Request, init?: LeanInit) => Promise<Response> {
  return (url, { method = 'GET', headers, body, timeoutMs } = {}) =>
    new Promise((resolve, reject) => {
      const { origin, pathname, search } = new URL(url as string);
      const chunks: Buffer[] = [];
      let status = 0;
      let replyHeaders: Record<string, unknown> = {};
      dispatcher.dispatch(
        {
          origin,
          path: pathname + search,
          method,
          headers: headers as Headers,
          body: body as string | undefined,
          headersTimeout: timeoutMs,
          bodyTimeout: timeoutMs,
        },
        {
          onRequestStart() {},
          onResponseStart(_controller, statusCode, received) {
            status = statusCode;
            replyHeaders = received;
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseEnd: () => resolve(responseOf(String(url), status, replyHeaders, Buffer.concat(chunks).toString())),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
}

function responseOf(url: string, status: number, headers: Record<string, unknown>, text: string): Response {
  return {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name: string) => headers[name]?.toString() ?? null, entries: () => Object.entries(headers) },
    text: async () => text,
    json: async () => JSON.parse(text),
  } as unknown as Response;
}
