import { execFileSync } from 'node:child_process';
import OpenAI from 'openai';
import { runningService } from '../../../infra/background-service';
import { LOCAL_MODEL } from '../../../infra/local-model/local-model';
import { startLocalModel } from '../../../infra/local-model/start-local-model';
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

test(
  'the converted model sees a picture, weighs letters, keeps to a grammar, and comes back after a kill',
  async () => {
    process.env.OPENAI_API_KEY = 'canary-key';
    const home = newHome();
    const server = await startLocalModel(home, quiet);
    const ask = (content: any, extra = {}, apiKey = server.apiKey) =>
      new OpenAI({ baseURL: server.baseUrl, apiKey, maxRetries: 0 }).chat.completions.create({
        model: LOCAL_MODEL.id,
        messages: [{ role: 'user', content }],
        max_tokens: 16,
        ...extra,
      });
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
    const { pid } = runningService(home, { name: 'local-model' })!;
    expectPrivate(pid, 'canary-key');

    await kill(pid);
    expect(await startLocalModel(home, quiet)).toEqual(server);
    const constrained = await ask('Rate the day.', { grammar: 'root ::= "Score: " [1-5]' });
    expect(constrained.choices[0]!.message.content).toMatch(/^Score: [1-5]$/);
  },
  TIME_LIMIT_MS,
);
