import type { Bench } from '../bench';
import { type Figure, rounded } from '../figure';
import type { Job } from '../prompts';
import { bareLoop, sequentialScript } from './baselines';
import { type Contender, measureContender } from './contender';
import { inspect } from './inspect';
import { promptfoo } from './promptfoo';

interface Contest {
  jobs: Job[];
  /** How many of the first questions the slow contenders get. */
  first: { peers: number; sequential: number };
  /** What is counted, and how many of it a question has. */
  counted: string;
  countOf(job: Job): number;
}

export interface ContenderRates {
  fastestPeer: { rate: number; note: string };
  bareCallRate: number;
}

/** Measures every contender but vidqa. */
export async function* measureContenders(bench: Bench, contest: Contest): AsyncGenerator<Figure, ContenderRates> {
  const { jobs, first, counted, countOf } = contest;
  const peers = [inspect, promptfoo];
  const entries: [Contender, number][] = [
    ...peers.map((peer): [Contender, number] => [peer, first.peers]),
    [sequentialScript, first.sequential],
    [bareLoop, jobs.length],
  ];
  const rates = { fastestPeer: { rate: 0, note: '' }, bareCallRate: 0 };
  for (const [contender, count] of entries) {
    const name = `${contender.name}: ${counted}`;
    const obstacle = await contender.obstacle?.();
    if (obstacle) {
      yield { name, value: null, unit: '/s', note: obstacle };
      continue;
    }
    const some = jobs.slice(0, count);
    const { seconds, stats, note } = await measureContender(bench, contender, some);
    const rate = some.reduce((sum, job) => sum + countOf(job), 0) / seconds;
    const callRate = stats.served / seconds;
    yield { name, value: rate, unit: '/s', note: `${rounded(callRate)} calls/s, ${note}` };
    if (contender === bareLoop) rates.bareCallRate = callRate;
    if (peers.includes(contender) && rate > rates.fastestPeer.rate) rates.fastestPeer = { rate, note: contender.name };
  }
  return rates;
}
