import { APIError } from 'openai';
import { classifyError } from '../../../lib/models/providers/openai-errors';

const server = {
  baseUrl: '',
  apiKey: 'sk-secret',
  apiKeyEnv: 'KEY',
  maxTokensField: 'max_tokens',
  timeoutSeconds: 1,
} as const;
const verdict = (status: number, error: object, headers = {}) =>
  classifyError(APIError.generate(status, { error }, undefined, new Headers(headers)), server);

test.each([
  [
    429,
    { message: 'Limit on requests per min (RPM): Limit 500. Please try again in 1.5s.' },
    { kind: 'rate limit', waitMs: 1500, limits: { rpm: 500 } },
  ],
  [429, { message: 'Slow down', code: 'slow_down' }, { kind: 'rate limit' }],
  [429, { message: 'Request too large for m on tokens per min' }, { kind: 'request', cause: 'too long' }],
  [429, { message: 'Limit on tokens per day (TPD). Try again in 6m0s.' }, { kind: 'daily cap', waitMs: 360_000 }],
  [429, { message: 'No', type: 'insufficient_quota' }, { kind: 'account' }],
  [429, { message: 'No', code: 'project_spend_limit_exceeded' }, { kind: 'account' }],
  [429, { message: 'No', code: 'credit_balance_exhausted' }, { kind: 'account' }],
  [403, { message: 'No access' }, { kind: 'account', remedy: 'Check the key in KEY, then resume' }],
  [400, { message: 'Too much', code: 'context_length_exceeded' }, { kind: 'request', cause: 'too long' }],
  [400, { message: 'Too much', type: 'exceed_context_size_error' }, { kind: 'request', cause: 'too long' }],
  [400, { message: 'Filtered', code: 'content_filter' }, { kind: 'request', cause: 'refused' }],
  [400, { message: "Unsupported parameter: 'max_tokens'" }, { kind: 'account' }],
  [400, { message: 'Invalid image' }, { kind: 'request', cause: 'bad request' }],
  [307, { message: 'Moved' }, { kind: 'account' }],
  [502, { message: 'Bad gateway' }, { kind: 'outage' }],
])('%i %j', (status, error, expected) => {
  expect(verdict(status, error)).toMatchObject(expected);
});

test('a wait is read from the headers, and a long one is slept as a cap', () => {
  expect(verdict(429, { message: 'Wait' }, { 'retry-after': '7' })).toMatchObject({ kind: 'rate limit', waitMs: 7000 });
  expect(verdict(429, { message: 'Wait' }, { 'retry-after-ms': '25', 'retry-after': '1' })).toMatchObject({
    waitMs: 25,
  });
  expect(verdict(429, { message: 'Wait' }, { 'retry-after': '7200' })).toMatchObject({
    kind: 'daily cap',
    waitMs: 7_200_000,
  });
});

test('no part of a key stays in the message', () => {
  expect(verdict(401, { message: 'Bad sk-secret, or sk-se****cret here' }).message).toBe(
    '401 Bad [key], or [key] here',
  );
});
