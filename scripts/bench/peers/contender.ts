import { assertServed, type Bench, callingSeconds, type Timing } from '../bench';
import { type Job, promptsOf } from '../prompts';

/** The one id that the scripted server lists. */
export const MODEL = 'scripted';

export interface SetUp {
  concurrency: number;
  cache?: boolean;
}

/** A peer's log is always on. Its cache spares it repeated prompts, at a price, so both ways are tried. */
export const PEER_SET_UPS: SetUp[] = [
  { concurrency: 8 },
  { concurrency: 32 },
  { concurrency: 128 },
  { concurrency: 16, cache: true },
];

export interface Contender {
  name: string;
  /** Each gets a trial, and the fastest is measured. */
  setUps: SetUp[];
  /** Why it cannot run on this machine, if so. */
  obstacle?(): Promise<string | undefined>;
  /** The server's stats are at zero, and nothing is cached. */
  run(bench: Bench, jobs: Job[], setUp: SetUp): Promise<Timing>;
}

/** A trial has this share of the questions. */
const TRIAL_SHARE = 1 / 10;

/** Runs a contender in its best set-up, and checks that it did the work. */
export async function measureContender(
  bench: Bench,
  contender: Contender,
  jobs: Job[],
): Promise<Timing & { note: string }> {
  async function attempt(some: Job[], setUp: SetUp): Promise<Timing> {
    await bench.server.reset();
    const timing = await contender.run(bench, some, setUp);
    const prompts = some.flatMap(promptsOf);
    // Its cache may spare it the repeats.
    assertServed(timing.stats, new Set(prompts).size, prompts.length);
    return timing;
  }

  const trial = jobs.slice(0, Math.ceil(jobs.length * TRIAL_SHARE));
  // A quick run uses the last set-up only, and so needs no trials.
  const candidates = bench.size(contender.setUps, contender.setUps.slice(-1));
  let best = { setUp: contender.setUps.at(-1) as SetUp, seconds: Infinity };
  for (const setUp of candidates.length > 1 ? candidates : []) {
    const seconds = callingSeconds((await attempt(trial, setUp)).stats);
    if (seconds < best.seconds) best = { setUp, seconds };
  }
  const timing = await attempt(jobs, best.setUp);
  const idle = Math.round(100 * (1 - callingSeconds(timing.stats) / timing.seconds));
  const setUpText = `${best.setUp.concurrency} at a time${best.setUp.cache ? ', cache on' : ''}`;
  return { ...timing, note: `N = ${jobs.length}, ${setUpText}, ${idle}% start-up and exit` };
}
