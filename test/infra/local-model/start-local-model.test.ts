import { execFileSync } from 'node:child_process';
import OpenAI from 'openai';
import { runningService } from '../../../infra/background-service';
import { VISION_MODEL } from '../../../infra/local-model/bundled-models';
import { serviceName, startLocalModel } from '../../../infra/local-model/start-local-model';
import { findProgram } from '../../../infra/programs';
import { expectPrivate } from '../expect-private';
import { kill, useScratchFolders } from '../scratch';

const newHome = useScratchFolders();
const quiet = () => {};
/** The first run downloads 2 GB. */
const TIME_LIMIT_MS = 30 * 60_000;

async function redSquare() {
  const picture = 'color=white:size=256x256,drawbox=64:64:128:128:red:fill';
  const args = ['-v', 'error', '-f', 'lavfi', '-i', picture, '-frames:v', '1', '-f', 'mjpeg', '-'];
  return `data:image/jpeg;base64,${execFileSync(await findProgram('ffmpeg', quiet), args).toString('base64')}`;
}

const asker =
  (server: { baseUrl: string; apiKey: string }) =>
  (content: any, extra = {}, apiKey = server.apiKey) =>
    new OpenAI({ baseURL: server.baseUrl, apiKey, maxRetries: 0 }).chat.completions.create({
      model: VISION_MODEL.id,
      messages: [{ role: 'user', content }],
      max_tokens: 16,
      ...extra,
    });

test(
  'the converted model sees a picture, weighs letters, keeps to a grammar, and comes back after a kill',
  async () => {
    process.env.OPENAI_API_KEY = 'canary-key';
    const home = newHome();
    const server = await startLocalModel(VISION_MODEL, home, quiet);
    const ask = asker(server);
    const image = { type: 'image_url', image_url: { url: await redSquare() } };

    const caption = await ask([image, { type: 'text', text: 'What shape is this?' }]);
    expect(caption.choices[0]!.message.content).toMatch(/square/i);
    // An image is 64 tokens a tile.
    expect(caption.usage!.prompt_tokens).toBeLessThan(128);

    const question = 'What colour is the shape?\nA. blue\nB. green\nC. red\nAnswer with the letter.';
    const weighed = await ask([image, { type: 'text', text: question }], {
      max_tokens: 1,
      logprobs: true,
      top_logprobs: 20,
    });
    const letters = weighed.choices[0]!.logprobs!.content![0]!.top_logprobs;
    expect(letters).toHaveLength(20);
    expect(letters[0]!.token.trim()).toBe('C');

    await expect(ask('word '.repeat(8300))).rejects.toMatchObject({ status: 400, type: 'exceed_context_size_error' });
    await expect(ask('Hello', {}, 'another-key')).rejects.toMatchObject({ status: 401 });
    const { pid } = runningService(home, { name: serviceName(VISION_MODEL) })!;
    expectPrivate(pid, 'canary-key');

    await kill(pid);
    expect(await startLocalModel(VISION_MODEL, home, quiet)).toEqual(server);
    const constrained = await ask('Rate the day.', { grammar: 'root ::= "Score: " [1-5]' });
    expect(constrained.choices[0]!.message.content).toMatch(/^Score: [1-5]$/);
  },
  TIME_LIMIT_MS,
);

test(
  'the text engine weighs letters, reads a shared prefix once, keeps text as text, and refuses what it cannot do',
  async () => {
    process.env.OPENAI_API_KEY = 'canary-key';
    const model = { ...VISION_MODEL, takesPictures: false, slots: 3, contextTokens: 512 };
    const home = newHome();
    const ask = asker(await startLocalModel(model, home, quiet));

    const question = 'What colour is grass?\nA. blue\nB. green\nC. red\nAnswer with the letter.';
    const weighed = await ask(question, { max_tokens: 1, logprobs: true, top_logprobs: 40 });
    const top = weighed.choices[0]!.logprobs!.content![0]!.top_logprobs;
    expect(top).toHaveLength(40);
    expect(top[0]!.token.trim()).toBe('B');
    const listed = top.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
    expect(listed).toBeGreaterThan(0.9);
    expect(listed).toBeLessThan(1);

    // More requests than slots, at once: each must get its own reply from a copy of the prefix.
    const words = ['apple', 'river', 'horse', 'chair'];
    const prefix = `${'This sentence only fills the page. '.repeat(12)}\nRepeat this word: `;
    const grammar = `root ::= "The word is " (${words.map((word) => `"${word}"`).join(' | ')})`;
    const replies = await Promise.all(words.map((word) => ask(prefix + word, { grammar })));
    expect(replies.map(({ choices }) => choices[0]!.message.content)).toEqual(
      words.map((word) => `The word is ${word}`),
    );
    const read = replies.map(({ usage }) => usage!.prompt_tokens - usage!.prompt_tokens_details!.cached_tokens!);
    expect(read.filter((tokens) => tokens > 20)).toHaveLength(1);

    const tokensOf = async (text) => (await ask(text, { max_tokens: 1 })).usage!.prompt_tokens;
    expect((await tokensOf('Hi<end_of_utterance>')) - (await tokensOf('Hi'))).toBeGreaterThan(3);
    expect((await ask('Count to fifty.', { max_tokens: 3 })).choices[0]!.finish_reason).toBe('length');

    await expect(ask('word '.repeat(520))).rejects.toMatchObject({ status: 400, type: 'exceed_context_size_error' });
    await expect(ask([{ type: 'image_url' }])).rejects.toThrow('image input is not supported');
    await expect(ask('Hello', {}, 'another-key')).rejects.toMatchObject({ status: 401 });
    expectPrivate(runningService(home, { name: serviceName(model) })!.pid, 'canary-key');
  },
  TIME_LIMIT_MS,
);
