import { APIError, type OpenAI } from 'openai';
import type { Dispatcher } from 'undici';

export interface Posted<T> {
  data: T;
  headers: Pick<Headers, 'get'>;
}

export type Post = <T>(body: object, timeoutMs: number) => Promise<Posted<T>>;

/**
 * Posts JSON to one route of an `openai` client, which gives the URL, the headers and the errors. The client itself
 * would build them again for each call, and read the reply through web streams, which a fast server would show.
 * Unlike the client's, this time-out covers a stalled body. No redirect is followed, so a key goes to no other URL.
 */
export async function leanPost(openai: OpenAI, route: string, dispatcher: Dispatcher): Promise<Post> {
  const { req, url } = await openai.buildRequest({ method: 'post', path: route, body: {} });
  const { origin, pathname: path } = new URL(url);
  // Those describe the client's platform, for its makers.
  const headers = [...req.headers].filter(([name]) => !name.startsWith('x-stainless-')).flat();

  return <T>(body: object, timeoutMs: number) =>
    new Promise<Posted<T>>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      let received: Record<string, unknown> = {};
      dispatcher.dispatch(
        {
          origin,
          path,
          method: 'POST',
          headers,
          body: JSON.stringify(body),
          headersTimeout: timeoutMs,
          bodyTimeout: timeoutMs,
        },
        {
          onRequestStart() {},
          onResponseStart(_controller, statusCode, replyHeaders) {
            status = statusCode;
            received = replyHeaders;
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseError: (_controller, error) => reject(error),
          onResponseEnd() {
            const text = Buffer.concat(chunks).toString();
            const data = jsonOf(text);
            const replyHeaders = { get: (name: string) => received[name]?.toString() ?? null } as Headers;
            if (status < 300 && data) resolve({ data: data as T, headers: replyHeaders });
            else if (status < 300) reject(new Error(`The reply is not JSON: ${text.slice(0, 100)}`));
            // Some servers put their message at the top of the body, not under "error".
            else reject(APIError.generate(status, data, data && 'error' in data ? undefined : text, replyHeaders));
          },
        },
      );
    });
}

function jsonOf(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}
