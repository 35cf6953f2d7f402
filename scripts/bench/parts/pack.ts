import assert from 'node:assert/strict';
import { assertServed, type Bench } from '../bench';
import { captionCount } from '../data';
import { type Figure, rounded } from '../figure';
import { bareLoop } from '../peers/baselines';
import { videoeventJob } from '../prompts';
import { finishedSubsetRun, readSubset, subsetArgs } from '../subset';

const PACK = 30;

/** The relevance stage's usage, against a call for every caption. Tokens are the scripted server's estimate. */
export async function* pack(bench: Bench): AsyncGenerator<Figure> {
  const rows = await readSubset(bench);
  const single = await finishedSubsetRun(bench);
  const packed = await bench.run([...subsetArgs(bench, 'packed'), '--set', `pack=${PACK}`]);
  assertServed(
    packed.stats,
    rows.reduce((sum, { captions }) => sum + Math.ceil(new Set(captions).size / PACK) + 1, 0),
  );

  await bench.server.reset();
  // The loop sends `answer` last, so the last caption's prompt takes that place.
  const jobs = rows
    .map(videoeventJob)
    .map(({ relevance }) => ({ relevance: relevance.slice(0, -1), answer: relevance.at(-1) ?? '' }));
  const paper = (await bareLoop.run(bench, jobs, { concurrency: 64 })).stats;
  assertServed(paper, captionCount(rows));

  for (const [size, { status, stats }] of [
    [1, single],
    [PACK, packed],
  ] as const) {
    assert(status.usage.inputTokens === stats.inputTokens, `${status.name} and the server disagree on its tokens.`);
    const spent = status.variants[0]?.stages.find(({ stage }) => stage === 'relevance')?.spent;
    assert(spent, `${status.name} has no relevance stage.`);
    const fewer = (what: string, own: number, theirs: number, target: number): Figure => ({
      ...{ name: `pack=${size}: the paper's relevance ${what} over vidqa's`, value: theirs / own, unit: 'x' },
      atLeast: size === PACK ? target : undefined,
      note: `${rounded(own)} against ${rounded(theirs)}: ${rounded(100 * (1 - own / theirs))}% fewer`,
    });
    yield fewer('requests', spent.calls, paper.served, 20);
    yield fewer('input tokens', spent.inputTokens, paper.inputTokens, 15);
  }
}
