import { assertServed, type Bench, type TimedRun } from './bench';
import { type Captioned, egoschemaFiles, flagsOf, readLabelled, videoeventCalls } from './data';

export const VIDEOEVENT = ['videoevent', '--set', 'background=none'];

const subsetSize = (bench: Bench): number => bench.size(500, 3);

/** EgoSchema's labelled subset. */
export async function readSubset(bench: Bench): Promise<Captioned[]> {
  return (await readLabelled(egoschemaFiles())).slice(0, subsetSize(bench));
}

/** The arguments of `run` for VideoEvent on that subset. A model with a new id has nothing in the store. */
export function subsetArgs(bench: Bench, model: string, limit = subsetSize(bench)): string[] {
  return [...VIDEOEVENT, ...flagsOf({ ...egoschemaFiles(), limit }), '--labelled', ...bench.model(model)];
}

let finished: (TimedRun & { args: string[] }) | undefined;

/** Moves to the home of that run on an instant server. Several parts need it, so it is made once. */
export async function finishedSubsetRun(bench: Bench): Promise<TimedRun & { args: string[] }> {
  await bench.useHome('subset');
  const args = subsetArgs(bench, 'instant');
  finished ??= { ...(await bench.run(args)), args };
  assertServed(finished.stats, videoeventCalls(await readSubset(bench)));
  return finished;
}
