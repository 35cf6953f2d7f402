import OpenAI, { toFile } from 'openai';
import { questionValues, render } from '../../../lib/core/template';
import { RELEVANCE_PROMPTS } from '../../../methods/videoevent/relevance';
import { FAULTS, type Script } from './script';
import type { ScriptedServer } from './scripted-server';
import { spawnScriptedServer } from './spawn-scripted-server';
import { startScriptedServer } from './start-scripted-server';

let server: ScriptedServer;
let client: OpenAI;

async function start(script: Script = {}, how = startScriptedServer) {
  server = await how(script);
  client = new OpenAI({ baseURL: server.url, apiKey: 'key', maxRetries: 0 });
}
afterEach(() => server.stop());

const request = (content, more = {}) => ({ model: 'm', messages: [{ role: 'user' as const, content }], ...more });
const chat = (content, more = {}, options = {}) => client.chat.completions.create(request(content, more), options);
const say = async (content, more = {}, options = {}) => (await chat(content, more, options)).choices[0].message.content;
const question = questionValues({ question: 'Why?', choices: ['one', 'two', 'three'] });

test.each([startScriptedServer, spawnScriptedServer])('counts, records, resets and is configured: %p', async (how) => {
  await start({ record: true, apiKey: 'key', returnedModel: 'm-1' }, how);
  const showing = (data) => [{ type: 'image_url', image_url: { url: `data:image/jpeg;base64,${data}` } }];
  const [a, b, again] = [await say(showing('AA')), await say(showing('BB')), await say(showing('AA'))];
  expect([a === again, a === b]).toEqual([true, false]);
  expect(await server.stats()).toMatchObject({ served: 3, distinct: 2, repeats: 1, images: 3, models: { m: 3 } });
  expect((await server.requests())[1]).toMatchObject({ authorization: 'Bearer key', body: request(showing('BB')) });
  await server.reset();
  await server.configure({ apiKey: 'other' });
  await expect(chat('hi')).rejects.toMatchObject({ status: 401 });
  await server.configure({ apiKey: undefined });
  expect((await chat('hi')).model).toBe('m-1');
  expect(await server.stats()).toMatchObject({ requests: 2, served: 1 });
});

test('gives a caption the same scores alone and in a pack', async () => {
  await start();
  const single = await say(render(RELEVANCE_PROMPTS.relevance, { tags: '', caption: 'a dog' }, question));
  expect(single).toMatch(/^prediction: [ABC]\nexplanation: .+\nconfidence: \d+\noption relevance: \[\d+, \d+, \d+\]$/);
  const values = { tags: '', captions: '1: a cat\n2: a dog', count: '2' };
  const packed = await say(render(RELEVANCE_PROMPTS.packedRelevance, values, question));
  expect(packed!.split('\n')[1]).toBe(`2: ${single!.split('relevance: ')[1]}`);
});

test.each<[Script, object, object]>([
  [{ models: ['other'] }, {}, { status: 404, code: 'model_not_found' }],
  [{ refuseTemperature: true }, { temperature: 0 }, { status: 400, param: 'temperature' }],
  [{ logprobs: 5 }, { logprobs: true, top_logprobs: 6 }, { status: 400, param: 'top_logprobs' }],
  [{ mode: 'empty account' }, {}, { status: 429, code: 'insufficient_quota' }],
  [{ mode: 'daily cap' }, {}, { status: 429, message: expect.stringMatching(/per day.*1h0m0s/) }],
  [{ mode: 'down' }, {}, { status: 503 }],
  [{ contextLimit: 2 }, {}, { status: 400, code: 'context_length_exceeded' }],
  [{ tpm: 100 }, { max_tokens: 101 }, { status: 429, message: expect.stringContaining('Request too large') }],
  [{ replies: [{ match: 'long\\b', status: 400, error: { message: 'No', code: 'x' } }] }, {}, { code: 'x' }],
])('refuses under %j', async (script, parameters, error) => {
  await start(script);
  await expect(chat('a long enough prompt', parameters)).rejects.toMatchObject(error);
});

test('caps replies, cuts prompts and lists log-probabilities', async () => {
  await start({ contextLimit: 5, cutPrompts: true });
  const { choices, usage } = await chat('x'.repeat(100), { max_tokens: 2, logprobs: true, top_logprobs: 7 });
  expect(usage).toMatchObject({ prompt_tokens: 5, completion_tokens: 2 });
  expect(choices[0].finish_reason).toBe('length');
  expect(choices[0].logprobs!.content![0].top_logprobs).toHaveLength(7);
});

test('enforces requests and tokens a minute, for each model', async () => {
  await start({ rpm: 1, rateLimitHeaders: true });
  expect((await chat('a').asResponse()).headers.get('x-ratelimit-limit-requests')).toBe('1');
  const error = await chat('b').catch((thrown) => thrown);
  expect(Number(error.headers.get('retry-after-ms'))).toBeGreaterThan(30_000);
  await server.configure({ rpm: null, tpm: 600 });
  await chat('c', { model: 'other', max_tokens: 500 });
  await expect(chat('d', { model: 'other' })).rejects.toMatchObject({ type: 'tokens' });
  expect(await server.stats()).toMatchObject({ served: 2, refused: 2 });
});

test('queues calls beyond its slots', async () => {
  await start({ slots: 1, latencyMs: 30 });
  await Promise.all(['a', 'b', 'c', 'd'].map((text) => chat(text)));
  const { slotBusyMs, firstCallAt, lastCallAt } = await server.stats();
  // With one slot the calls cannot overlap; the margin is the two clocks' rounding.
  expect(slotBusyMs).toBeLessThan(lastCallAt! - firstCallAt! + 5);
  expect(slotBusyMs).toBeGreaterThan(100);
});

test.each(FAULTS)('the fault "%s" serves nothing and leaves the reply as it was', async (fault) => {
  await start();
  const calm = await say('hello');
  await server.configure({ faults: { [fault]: 1 } });
  const hangUp = new AbortController();
  const failing = expect(say('hello', {}, { signal: hangUp.signal })).rejects.toThrow();
  while ((await server.stats()).faults === 0) await new Promise(setImmediate);
  if (fault.startsWith('stall')) hangUp.abort();
  await failing;
  await server.configure({ faults: null });
  expect(await say('hello')).toBe(calm);
  expect(await server.stats()).toMatchObject({ requests: 3, served: 2 });
});

test('embeds texts that share words close together', async () => {
  await start();
  const { data } = await client.embeddings.create({ model: 'e', input: ['red ball', 'a red ball', 'night sky'] });
  const [near, far] = [1, 2].map((row) => data[row].embedding.reduce((sum, x, i) => sum + x * data[0].embedding[i], 0));
  expect(near).toBeGreaterThan(far + 0.3);
});

describe('batches', () => {
  async function submit(texts: string[]) {
    const lines = texts.map((text) => ({ custom_id: text, url: '/v1/chat/completions', body: request(text) }));
    const content = Buffer.from(lines.map((line) => JSON.stringify(line)).join('\n'));
    const file = await client.files.create({ purpose: 'batch', file: await toFile(content, 'in.jsonl') });
    const settings = { endpoint: '/v1/chat/completions', completion_window: '24h' } as const;
    return client.batches.create({ input_file_id: file.id, metadata: { tag: texts[0] }, ...settings });
  }
  async function rows(file) {
    const lines = (await (await client.files.content(file)).text()).trim().split('\n');
    return lines.map((line) => JSON.parse(line));
  }

  test('wait, fill the queue, expire part done, and answer as online calls do', async () => {
    await start({ batch: { delayMs: 1e9, queuedTokenLimit: 5 } });
    const [first, second] = [await submit(['a', 'b', 'c', 'd']), await submit(['e', 'f'])];
    expect((await client.batches.retrieve(first.id)).status).toBe('in_progress');
    expect((await client.batches.retrieve(second.id)).errors!.data![0].code).toBe('token_limit_exceeded');
    await server.configure({ batch: { expireAt: 0.75 } });
    const ended = await client.batches.retrieve(first.id);
    expect(ended).toMatchObject({ status: 'expired', request_counts: { completed: 3, failed: 1 } });
    expect(await rows(ended.error_file_id)).toMatchObject([{ error: { code: 'batch_expired' } }]);
    const [row] = await rows(ended.output_file_id);
    expect(row.response.body.choices[0].message.content).toBe(await say(row.custom_id));
    expect(await server.stats()).toMatchObject({ served: 4, repeats: 1, batchesCreated: 2 });
    await client.files.delete(ended.output_file_id!);
    await expect(rows(ended.output_file_id)).rejects.toMatchObject({ status: 404 });
  });

  test('are listed while the response is held, and can be cancelled', async () => {
    await start({ batch: { holdCreate: true, delayMs: 1e9 } });
    const held = submit(['a']);
    while ((await server.stats()).batchesCreated === 0) await new Promise(setImmediate);
    expect((await client.batches.list()).data).toMatchObject([{ metadata: { tag: 'a' } }]);
    expect(await Promise.race([held, 'held'])).toBe('held');
    await server.configure({ batch: { delayMs: 1e9 } });
    const { id } = await client.batches.cancel((await held).id);
    expect((await client.batches.retrieve(id)).status).toBe('cancelled');
  });
});
