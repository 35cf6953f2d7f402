import assert from 'node:assert/strict';
import { TEXT_MODEL } from '../../../infra/local-model/bundled-models';
import type { LocalModel } from '../../../infra/local-model/local-model';
import { startLocalModel } from '../../../infra/local-model/start-local-model';
import { stopServices } from '../../../infra/stop-services';
import type { Bench } from '../bench';
import { nextqaFiles, readLabelled } from '../data';
import { type Figure, rounded } from '../figure';

const CAPTIONS_A_PROMPT = 10;

/** How fast the bundled text model reads prompts, on vidqa's text engine and on the llama-server that serves vision models. */
export async function* engine(bench: Bench): AsyncGenerator<Figure> {
  const rows = await readLabelled(nextqaFiles(), 2);
  const videos = [...new Map(rows.map((row) => [row.video, row.captions])).values()].slice(0, bench.size(3, 1));
  const prompts = videos.map((captions) => captions.slice(0, CAPTIONS_A_PROMPT).join('\n'));
  const own = await tokensASecond(TEXT_MODEL, bench.home, prompts);
  const other = await tokensASecond({ ...TEXT_MODEL, id: 'on-llama-server', takesPictures: true }, bench.home, prompts);
  const note = `${rounded(own)} against ${rounded(other)} tokens a second`;
  yield { name: 'Reading prompts: the text engine over llama-server', value: own / other, unit: 'x', atLeast: 2, note };
}

async function tokensASecond(model: LocalModel, home: string, prompts: string[]): Promise<number> {
  const { baseUrl, apiKey } = await startLocalModel(model, home, console.error);
  const read = async (content: string): Promise<number> => {
    const response = await fetch(`${baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${apiKey}` },
      body: JSON.stringify({ messages: [{ role: 'user', content }], max_tokens: 1 }),
    });
    assert(response.ok, `${model.id} answered ${response.status}.`);
    const { usage } = await response.json();
    return usage.prompt_tokens - usage.prompt_tokens_details.cached_tokens;
  };
  try {
    await read('This first prompt loads the weights, and is not timed.');
    const began = performance.now();
    let tokens = 0;
    for (const prompt of prompts) tokens += await read(prompt);
    return (1000 * tokens) / (performance.now() - began);
  } finally {
    await stopServices(home);
  }
}
