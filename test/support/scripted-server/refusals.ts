import { durationText } from './rate-limits';
import { errorReply, type Reply } from './reply';
import type { Script } from './script';

/** Applies to every route. */
export function accessRefusal(script: Script, authorization: string | undefined): Reply | undefined {
  if (script.mode === 'down') return errorReply(503, { message: 'The service is unavailable.', type: 'server_error' });
  if (!script.apiKey || authorization === `Bearer ${script.apiKey}`) return undefined;
  return errorReply(401, { message: 'Incorrect API key provided.', code: 'invalid_api_key' });
}

/** Applies to whatever costs money. */
export function billingRefusal(script: Script): Reply | undefined {
  if (script.mode !== 'empty account') return undefined;
  const message = 'You exceeded your current quota. Check your plan and billing details.';
  return errorReply(429, { message, type: 'insufficient_quota', code: 'insufficient_quota' });
}

export function dailyCapRefusal(script: Script, model: string): Reply | undefined {
  if (script.mode !== 'daily cap') return undefined;
  const wait = durationText(script.dailyCapResetMs ?? 3_600_000);
  const message = `Rate limit reached for ${model} on requests per day (RPD): Limit 10000, Used 10000, Requested 1. Please try again in ${wait}.`;
  const headers = { 'x-ratelimit-remaining-requests': '0', 'x-ratelimit-reset-requests': wait };
  return errorReply(429, { message, type: 'requests', code: 'rate_limit_exceeded' }, headers);
}

export function modelRefusal(script: Script, model: string): Reply | undefined {
  if (!script.models || listModels(script).some(({ id }) => id === model)) return undefined;
  return errorReply(404, { message: `The model \`${model}\` does not exist.`, code: 'model_not_found' });
}

export function listModels(script: Script): { id: string }[] {
  return (script.models ?? ['scripted']).map((model) => ({
    object: 'model',
    created: 0,
    owned_by: 'scripted',
    ...(typeof model === 'string' ? { id: model } : model),
  }));
}
