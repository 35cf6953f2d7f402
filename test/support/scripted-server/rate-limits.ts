import { type Call, errorReply, type Reply } from './reply';
import type { Script } from './script';

const BURST_MS = 1000;

/** Token buckets for each model. Each is kept as the time at which it is full again. */
export class RateLimits {
  private readonly fullAt = new Map<string, { requests: number; tokens: number }>();

  reset(): void {
    this.fullAt.clear();
  }

  /** Charges the call, or gives the 429. */
  admit({ model, countedTokens }: Call, script: Script): { refusal?: Reply; headers?: Record<string, string> } {
    if (!script.rpm && !script.tpm) return {};
    const now = performance.now();
    const fullAt = this.fullAt.get(model) ?? { requests: now, tokens: now };
    this.fullAt.set(model, fullAt);
    const buckets = [
      { kind: 'requests' as const, short: 'RPM', limit: script.rpm ?? 0, cost: 1 },
      { kind: 'tokens' as const, short: 'TPM', limit: script.tpm ?? 0, cost: countedTokens },
    ]
      .filter(({ limit }) => limit > 0)
      .map((bucket) => {
        const costMs = (bucket.cost * 60_000) / bucket.limit;
        const usedMs = Math.max(0, fullAt[bucket.kind] - now);
        // A call larger than the burst passes when the bucket is full, and leaves it in debt.
        return { ...bucket, costMs, usedMs, waitMs: Math.min(usedMs, usedMs + costMs - BURST_MS) };
      });
    const tooLarge = buckets.find(({ cost, limit }) => cost > limit);
    const binding = tooLarge ?? buckets.filter(({ waitMs }) => waitMs > 0).sort((a, b) => b.waitMs - a.waitMs)[0];

    const headers: Record<string, string> = {};
    for (const { kind, limit, usedMs, costMs } of buckets) {
      const resetMs = usedMs + (binding ? 0 : costMs);
      fullAt[kind] = now + resetMs;
      if (!script.rateLimitHeaders) continue;
      headers[`x-ratelimit-limit-${kind}`] = String(limit);
      headers[`x-ratelimit-remaining-${kind}`] = String(Math.max(0, Math.round(limit * (1 - resetMs / 60_000))));
      headers[`x-ratelimit-reset-${kind}`] = durationText(resetMs);
    }
    if (!binding) return { headers };

    const figures = `for ${model} on ${binding.kind} per min (${binding.short}): Limit ${binding.limit}, Requested ${binding.cost}.`;
    if (!tooLarge) headers['retry-after-ms'] = String(Math.ceil(binding.waitMs));
    const message = tooLarge
      ? `Request too large ${figures}`
      : `Rate limit reached ${figures} Please try again in ${durationText(binding.waitMs)}.`;
    return { refusal: errorReply(429, { message, type: binding.kind, code: 'rate_limit_exceeded' }, headers) };
  }
}

/** As OpenAI writes durations: `20ms`, `1.5s`, `6m0s`, `1h0m0s`. */
export function durationText(milliseconds: number): string {
  const whole = Math.ceil(milliseconds);
  if (whole < 1000) return `${whole}ms`;
  const [hours, minutes] = [Math.floor(whole / 3_600_000), Math.floor(whole / 60_000) % 60];
  return `${hours ? `${hours}h` : ''}${hours || minutes ? `${minutes}m` : ''}${(whole % 60_000) / 1000}s`;
}
