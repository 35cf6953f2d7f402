import type { Prices } from '../core/model';
import { MARK_LENGTH, type StepUsage } from '../core/steps';
import type { Usage } from '../core/usage';
import { sumUsage } from '../core/usage';
import { digest } from '../store/digest';

/** A model's reply as the store keeps it, usable or not. */
export interface Reply {
  /** For an embedding, its float32 numbers in base64. */
  text: string;
  /** `finish_reason`, where it is not "stop". */
  finish?: string;
  refusal?: string;
  /** The first token's likeliest values. */
  top?: [token: string, logprob: number][];
  /** Tokens. `cached` is a part of `input`. */
  input: number;
  cached?: number;
  output: number;
  ms: number;
  /** The model id that the server returned. */
  served: string;
  /** Bought through flex processing or a batch. */
  halfPrice?: true;
}

export const isRefusal = ({ refusal, finish }: Reply): boolean => Boolean(refusal) || finish === 'content_filter';

export function usageOf({ input, cached = 0, output, ms, halfPrice }: Reply, prices: Prices | undefined): Usage {
  const perMillion =
    prices && (input - cached) * prices.input + cached * (prices.cachedInput ?? prices.input) + output * prices.output;
  const dollars = perMillion === undefined ? null : perMillion / (halfPrice ? 2e6 : 1e6);
  return { calls: 1, inputTokens: input, outputTokens: output, dollars, seconds: ms / 1000 };
}

export function vectorText(vector: Float32Array): string {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString('base64');
}

export function vectorOf({ text }: Reply): Float32Array {
  return new Float32Array(Uint8Array.from(Buffer.from(text, 'base64')).buffer);
}

/** What the distinct replies that a step used had cost, whoever bought them. */
export function stepUsage(model: string, used: ReadonlyMap<string, Reply>, prices: Prices | undefined): StepUsage {
  const replies = [...used.values()];
  return {
    ...sumUsage(replies.map((reply) => usageOf(reply, prices))),
    served: [...new Set(replies.map(({ served }) => served))].filter(Boolean),
    work: digest(model + [...used.keys()].sort().join()),
    marks: Array.from(used.keys(), (key) => Buffer.from(key, 'hex').toString('base64url').slice(0, MARK_LENGTH)).join(
      '',
    ),
  };
}
