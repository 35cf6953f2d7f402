import { assertServed, type Bench } from '../bench';
import { flagsOf, nextqaFiles, readLabelled } from '../data';
import { type Figure, rounded } from '../figure';
import { measureContenders } from '../peers/measure-contenders';
import { assertSends, lloviJob } from '../prompts';

/** LLoVi's default on NExT-QA. */
const CLIP_SECONDS = 2;

/** A method with one call a question, where a workflow's own cost weighs most. */
export async function* oneCall(bench: Bench): AsyncGenerator<Figure> {
  const jobs = (await readLabelled(nextqaFiles(), CLIP_SECONDS)).slice(0, bench.size(Infinity, 20)).map(lloviJob);
  const args = (model: string, limit: number): string[] => [
    ...['llovi', ...flagsOf({ ...nextqaFiles(), limit }), ...bench.model(model)],
  ];
  const answers = jobs.map(({ answer }) => answer);
  await bench.useHome('one-call');
  await assertSends(bench, args('recorded', 10), answers.slice(0, 10));

  const { seconds, stats } = await bench.run(args('instant', jobs.length));
  assertServed(stats, new Set(answers).size, jobs.length);
  const rate = jobs.length / seconds;
  const note = `N = ${jobs.length}, ${rounded(seconds)} s`;
  yield { name: 'vidqa: questions', value: rate, unit: '/s', atLeast: 30, note };

  const first = { peers: 2000, sequential: jobs.length };
  const { fastestPeer } = yield* measureContenders(bench, { jobs, first, counted: 'questions', countOf: () => 1 });
  yield {
    name: "vidqa: questions over the fastest peer's",
    value: rate / fastestPeer.rate,
    unit: 'x',
    note: fastestPeer.note,
  };
}
