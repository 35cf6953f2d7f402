import type { APIError } from 'openai';
import type { Limits } from '../../core/model';
import type { Server } from '../endpoint';
import { type Fault, NEW_RUN } from './provider';

type HeaderSource = Pick<Headers, 'get'> | undefined;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const BILLING = /insufficient_quota|credit_balance|(spend|usage)_limit_exceeded|billing_(hard_limit|not_active)/;
const DAILY = /per[ -]?day|daily|\b[RT]PD\b/i;
const TOO_LONG = /context[_ ](length|size|window)|maximum context|too (long|many tokens)|longer than the max/i;
const FILTERED = /content[_ ](filter|policy|management)|invalid_prompt/i;
const UNKNOWN_MODEL = /model_not_found|(unknown|invalid|no such) model|model\b.{0,120}(not exist|not found)/i;
const SETTING =
  /(unsupported|unknown|unrecognized)[_ ](parameter|value|request argument)|logprobs|temperature|reasoning_effort|service_tier|not (a multimodal|support (image|video|embedding))|(image|video) input is not supported|unsupported content/i;
const HOUR_MS = 3_600_000;
/** A longer wait is slept in Temporal, not in a worker. */
const LONGEST_SHORT_WAIT_MS = 5 * 60_000;
const MESSAGE_LENGTH = 400;

/** Reads an error of the `openai` client, or of a batch's line, for what it calls for. */
export function classifyError(error: unknown, { apiKey, apiKeyEnv }: Server): Fault {
  const { status, headers, code, type } = error as Partial<APIError>;
  const whole = causesOf(error);
  const message = (apiKey ? whole.replaceAll(apiKey, '[key]') : whole)
    // Providers quote both ends of a key that they refuse.
    .replace(/\S*\*{3,}\S*/g, '[key]')
    .replace(/\s+/g, ' ')
    .slice(0, MESSAGE_LENGTH);
  const said = `${code} ${type} ${message}`;
  const account = (remedy: string): Fault => ({ kind: 'account', message, remedy });
  const waitMs = statedWaitMs(headers, message);

  if (status === 402 || BILLING.test(said)) return account('Add credit or raise the spending limit, then resume');
  if (status === 429) {
    if (/request too large/i.test(message)) return { kind: 'request', cause: 'too long', message };
    if (!DAILY.test(message) && (waitMs ?? 0) < LONGEST_SHORT_WAIT_MS) {
      return { kind: 'rate limit', message, waitMs, limits: statedLimits(headers, message) };
    }
    const untilReset = durationMs(headers?.get('x-ratelimit-reset-requests'));
    return { kind: 'daily cap', message, waitMs: waitMs ?? (untilReset || HOUR_MS) };
  }
  if (status === 401 || (status === 403 && !FILTERED.test(said))) {
    return account(
      apiKeyEnv
        ? `Check the key in ${apiKeyEnv}, then resume`
        : "Name the key's variable with --api-key-env, and resume",
    );
  }
  if (status === undefined || status === 408 || status === 409 || status >= 500) {
    if (status && /input is not supported/.test(message)) return account(`Use a model that takes pictures${NEW_RUN}`);
    return { kind: 'outage', message, waitMs, timedOut: /time(d )?out/i.test(message) };
  }
  if (status === 413 || TOO_LONG.test(said)) return { kind: 'request', cause: 'too long', message };
  if (FILTERED.test(said)) return { kind: 'request', cause: 'refused', message };
  if (status < 400 || status === 404 || status === 405 || UNKNOWN_MODEL.test(said)) {
    return account(`Check the model's id, and the URL, which usually ends in /v1${NEW_RUN}`);
  }
  if (SETTING.test(said))
    return account(`Change the model's settings in vidqa.yaml, such as temperature: null${NEW_RUN}`);
  return { kind: 'request', cause: 'bad request', message };
}

function causesOf(error: unknown): string {
  const { message, code, cause } = error as NodeJS.ErrnoException;
  const own = message || code || String(error);
  return cause ? `${own} ${causesOf(cause)}` : own;
}

/** The limits a minute that a provider names, in its headers or in the message of a 429. */
export function statedLimits(headers: HeaderSource, message = ''): Limits {
  const stated = (kind: 'requests' | 'tokens'): number | undefined => {
    const inMessage = message && new RegExp(`${kind} per min\\b[^:]*: Limit (\\d+)`).exec(message)?.[1];
    const limit = Number(headers?.get(`x-ratelimit-limit-${kind}`) ?? inMessage);
    return limit > 0 ? limit : undefined;
  };
  return { rpm: stated('requests'), tpm: stated('tokens') };
}

/** How long a provider asks to be left alone. A date is counted from the reply's own, which is by the same clock. */
function statedWaitMs(headers: HeaderSource, message: string): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const candidates = [
    Number(headers?.get('retry-after-ms')),
    Number(after) * 1000 || Date.parse(after) - Date.parse(headers?.get('date') ?? ''),
    durationMs(/try again in ([\d.hms]+)/i.exec(message)?.[1]),
  ];
  return candidates.find((ms) => ms > 0);
}

/** Reads `20ms`, `1.5s` and `6m0s`. Zero for anything else. */
function durationMs(text: string | null | undefined): number {
  const parts = [...(text ?? '').matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
