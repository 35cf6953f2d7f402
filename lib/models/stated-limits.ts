import type { Limits } from '../core/model';

type HeaderSource = Pick<Headers, 'get'> | undefined;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The limits a minute that a provider names, in its headers or in the message of a 429. */
export function statedLimits(headers: HeaderSource, message = ''): Limits {
  const stated = (kind: 'requests' | 'tokens'): number | undefined => {
    const inMessage = message && new RegExp(`${kind} per min\\b[^:]*: Limit (\\d+)`).exec(message)?.[1];
    const limit = Number(headers?.get(`x-ratelimit-limit-${kind}`) ?? inMessage);
    return limit > 0 ? limit : undefined;
  };
  return { rpm: stated('requests'), tpm: stated('tokens') };
}

/** How long a provider asks to be left alone. */
export function statedWaitMs(headers: HeaderSource, message: string): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const candidates = [
    Number(headers?.get('retry-after-ms')),
    Number(after) * 1000 || Date.parse(after) - Date.now(),
    durationMs(/try again in ([\d.hms]+)/i.exec(message)?.[1]),
  ];
  return candidates.find((ms) => ms > 0);
}

/** Reads `20ms`, `1.5s` and `6m0s`. Zero for anything else. */
export function durationMs(text: string | null | undefined): number {
  const parts = [...(text ?? '').matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
