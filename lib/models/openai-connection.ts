import { type ClientOptions, OpenAI } from 'openai';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Server } from './endpoint';

/** An `openai` client that never retries, and takes no key or URL from the environment by itself. */
export function connectOpenAi(
  { baseUrl, apiKey, apiKeyEnv }: Server,
  timeout?: number,
): { openai: OpenAI; dispatcher: Dispatcher } {
  const { no_proxy, NO_PROXY } = process.env;
  const dispatcher = new EnvHttpProxyAgent({ noProxy: `${no_proxy ?? NO_PROXY ?? ''},localhost,127.0.0.1,[::1]` });
  const openai = new OpenAI({
    baseURL: baseUrl,
    apiKey: apiKey ?? 'none',
    adminAPIKey: null,
    ...(apiKeyEnv !== 'OPENAI_API_KEY' && { organization: null, project: null }),
    ...(!apiKey && { defaultHeaders: { Authorization: null } }),
    maxRetries: 0,
    timeout,
    logLevel: 'off',
    // With no redirect, the key goes to no other URL, and fetch keeps no copy of an upload.
    fetchOptions: { dispatcher, redirect: 'error' } as ClientOptions['fetchOptions'],
  });
  return { openai, dispatcher };
}
