/** Everything about a model that can change its replies. Its hash is the model's key. */
export interface ModelIdentity {
  id: string;
  revision?: string;
  /** Set only for a model without an entry in the settings file, which is identified by its id and its server. */
  baseUrl?: string;
  /** Null: the field is not sent. */
  temperature: number | null;
  /** The cap on a reply where the method sets none. */
  maxTokens?: number;
  /** Extra request fields. */
  request?: Record<string, unknown>;
  /** Replies are constrained by a GBNF grammar. */
  grammar?: boolean;
  rawLogits?: boolean;
  /** How many of the first token's likeliest values to ask for. */
  topLogprobs?: number;
  /** `image_url.detail`. */
  imageDetail?: 'low' | 'high' | 'auto';
}

/** Dollars per million tokens. */
export interface Prices {
  input: number;
  cachedInput?: number;
  output: number;
}

export const LIMIT_NAMES = ['concurrency', 'rpm', 'tpm'] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];
export type Limits = Partial<Record<LimitName, number>>;

/** Calls at a time, where the user gives no number. */
export const DEFAULT_CONCURRENCY = 64;

/** A model as a run's manifest records it. `key` is the hash of its identity, and no API key is stored. */
export interface RunModel {
  /** What the user called it. */
  name: string;
  key: string;
  identity: ModelIdentity;
}
