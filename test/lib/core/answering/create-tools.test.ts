import { answerSample } from '../../../../lib/core/answering/answer-sample';
import type { Tools, Vector } from '../../../../lib/core/tools';
import { noUsage } from '../../../../lib/core/usage';

const bill = { ...noUsage(), served: [], work: '0' };
const names = (length: number, from = 0) => Array.from({ length }, (_, at) => `${from + at}` as Vector);
/** Vectors and texts are numbers, and those with the same remainder are alike. */
const likeness = (a: string, b: string) => -Math.abs((Number(a) % 700) - (Number(b) % 700));

function closest(to: string, among: string[]) {
  const scores = among.map((vector) => likeness(to, vector));
  const similarity = Math.max(...scores);
  return { index: scores.indexOf(similarity), similarity };
}

/** Runs `work` as a method, over steps that are recorded. */
async function withTools<T>(work: (tools: Tools) => Promise<T>) {
  const taken: any[] = [];
  const recorded = (take: (step: any) => unknown) => async (step: any) => taken.push(step) && take(step);
  const steps: any = {
    call: recorded(({ items }) => ({ results: items.map(() => ({ value: '' })), bill })),
    embed: recorded(({ inputs, queries = 0 }) => ({
      vectors: inputs.map(({ text }) => text),
      similarities: inputs.slice(queries).map((a) => inputs.slice(0, queries).map((b) => likeness(a.text, b.text))),
      bill,
    })),
    cluster: recorded(({ jobs }) => jobs.map(() => [])),
    nearest: recorded(({ searches }) => searches.map(({ to, among }) => to.map((vector) => closest(vector, among)))),
  };
  const sample: any = {
    ref: { run: 'r', question: 0, round: 0 },
    question: { id: 'q', video: 'v', question: 'What?', choices: ['a', 'b'] },
    variant: { name: 'own', roles: ['reasoner', 'embedder'] },
    models: { reasoner: 'm', embedder: 'e' },
  };
  let result!: T;
  const answer = async (_, tools: Tools) => {
    result = await work(tools);
    return { choice: 0 };
  };
  const stages = { current: () => undefined, within: (_, inner) => inner() };
  const { outcome } = await answerSample({ answer } as any, sample, steps, stages);
  return { result, taken, failure: outcome.failure?.message };
}

test('nearest sends a shared list once for many vectors, in bounded steps, and keeps the first on a tie', async () => {
  const jobs = names(1500, 5000).map((to, at) => ({ to, among: at % 100 ? names(1200) : names(3, at) }));
  const { result, taken } = await withTools((tools) => tools.nearest(jobs));
  expect(result).toEqual(jobs.map(({ to, among }) => closest(to, among)));
  expect(JSON.stringify(taken).length).toBeLessThan(100_000);
  const pairs = taken.map(({ searches }) => searches.reduce((sum, { to, among }) => sum + to.length * among.length, 0));
  expect(Math.max(...pairs)).toBeLessThanOrEqual(200_000);
});

test.each([
  [3, 7200],
  [1000, 1000],
])('the similarities of %d texts to %d come in steps that fit a payload', async (rows, columns) => {
  const [texts, to] = [names(rows), names(columns, 9)];
  const { result, taken } = await withTools((tools) => tools.similarity({ texts, to }));
  expect(JSON.stringify(result)).toBe(JSON.stringify(texts.map((a) => to.map((b) => likeness(a, b)))));
  for (const { inputs, queries } of taken) {
    expect(inputs.length).toBeLessThan(2000);
    expect((inputs.length - queries) * queries).toBeLessThanOrEqual(100_000);
  }
});

test('more similarities than a history holds are refused', async () => {
  const { failure, taken } = await withTools((tools) => tools.similarity({ texts: names(2000), to: names(2000) }));
  expect([failure, taken.length]).toEqual([expect.stringContaining('Use embed and nearest'), 0]);
});

test('large clusterings do not share a step', async () => {
  const job = { vectors: names(400), k: 4, algorithm: 'ward' as const };
  expect((await withTools((tools) => tools.cluster([job, job, job]))).taken.length).toBe(3);
});

test('calls add up over all tools, and the verb that passes the limit takes no step, caught or not', async () => {
  const { failure, taken } = await withTools(async (tools) => {
    await tools.embed({ texts: names(150_000) });
    try {
      await tools.ask({ role: 'reasoner', template: 'Hello', items: Array(50_001).fill({}) });
    } catch {}
  });
  expect(failure).toContain('over 200,000 calls');
  expect(taken.some((step) => 'items' in step)).toBe(false);
});

test('steps on vectors count towards the limit on steps', async () => {
  const { failure } = await withTools(async (tools) => {
    for (let turn = 0; turn < 2001; turn++) await tools.cluster([{ vectors: names(2), k: 1, algorithm: 'ward' }]);
  });
  expect(failure).toContain('over 2,000 steps');
});
