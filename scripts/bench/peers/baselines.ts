import { appendFileSync } from 'node:fs';
import OpenAI from 'openai';
import { Pool } from 'undici';
import { timed } from '../bench';
import { promptsOf } from '../prompts';
import { type Contender, MODEL } from './contender';

const chat = (content: string): OpenAI.ChatCompletionCreateParamsNonStreaming => ({
  model: MODEL,
  messages: [{ role: 'user', content }],
  temperature: 0,
});

/** As the papers' code works: the stock client, one call after another, and a line of log for each question. */
export const sequentialScript: Contender = {
  name: 'sequential script',
  setUps: [{ concurrency: 1 }],
  async run(bench, jobs) {
    const client = new OpenAI({ baseURL: bench.server.url, apiKey: 'none' });
    const log = bench.write('sequential.jsonl', '');
    const { seconds } = await timed(async () => {
      for (const job of jobs) {
        const replies: unknown[] = [];
        for (const prompt of promptsOf(job)) replies.push((await client.chat.completions.create(chat(prompt))).choices);
        appendFileSync(log, `${JSON.stringify(replies)}\n`);
      }
    });
    return { seconds, stats: await bench.server.stats() };
  },
};

/** The upper bound on speed: a loop that stores nothing, and waits for nothing but the server. */
export const bareLoop: Contender = {
  name: 'bare loop',
  setUps: [{ concurrency: 16 }, { concurrency: 64 }, { concurrency: 256 }],
  async run(bench, jobs, { concurrency: connections }) {
    const { origin, pathname } = new URL(`${bench.server.url}/chat/completions`);
    const pool = new Pool(origin, { connections });
    const queue = jobs.flatMap(promptsOf).values();
    async function drain(): Promise<void> {
      const post = { path: pathname, method: 'POST', headers: { 'content-type': 'application/json' } };
      for (const prompt of queue)
        await (await pool.request({ ...post, body: JSON.stringify(chat(prompt)) })).body.json();
    }
    const { seconds } = await timed(() => Promise.all(Array.from({ length: connections }, drain)));
    await pool.close();
    return { seconds, stats: await bench.server.stats() };
  },
};
