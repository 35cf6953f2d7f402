import { condition, continueAsNew, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import type { Pause } from '../lib/core/control';
import {
  type EndedSample,
  type PendingSample,
  type RunInput,
  type RunProgress,
  type Tallies,
  WAKE_SIGNAL,
} from '../lib/core/run-steps';
import { pauseOf } from './pause-of';
import { RunDisplay, type RunFigures } from './run-display';
import { runSample } from './run-sample';
import { runSteps } from './run-steps';

/** Under Temporal's warning at 10,240 events, with room for a window of samples to end. */
const EVENTS_BEFORE_CONTINUING = 7000;
const FAILURES_BEFORE_PAUSE = 20;
const RECORD_INTERVAL_MS = 500;
/** Looking at the store adds events, so a run with no news looks less and less often. */
const QUIET_INTERVAL_MS = { first: 2000, longest: 15 * 60_000 };

/** Keeps a window of sample workflows going until the store has an outcome for every sample. */
export async function run({ run: name, searchable }: RunInput): Promise<RunFigures> {
  const display = new RunDisplay(searchable);
  const tallies: Tallies = {};
  const queue: PendingSample[] = [];
  const ended: EndedSample[] = [];
  /** Questions, not samples: a sweep fails a bad video once a variant. Failing again in a retry is no news. */
  const failedInARow = new Set<number>();
  let cursor: number | null = 0;
  let running = 0;
  let woken = false;
  let quietMs = QUIET_INTERVAL_MS.first;
  let recordAt = 0;
  /** A reason to pause that the store may not know yet. */
  let news: Pause | undefined;
  let runProgress: RunProgress = await runSteps.recordOutcomes(name, []);

  setHandler(defineSignal(WAKE_SIGNAL), () => {
    woken = true;
  });

  const isFull = (): boolean => workflowInfo().historyLength > EVENTS_BEFORE_CONTINUING;
  const hasRoom = (): boolean => !runProgress.pause && !news && !isFull() && running < runProgress.window;
  const isLastWindow = (): boolean => queue.length === 0 && cursor === null;
  const needsSamples = (): boolean => hasRoom() && queue.length === 0 && cursor !== null;

  async function start(sample: PendingSample): Promise<void> {
    const { epoch } = runProgress;
    running++;
    const end = await runSample(sample, searchable);
    running--;
    // One with no end of its own is left to the last look at the store.
    if (end && 'outcome' in end) {
      const { run, question, variant, round } = sample;
      collect({ ref: { run, question, variant, round }, outcome: end.outcome });
    } else if (end) {
      queue.unshift(sample);
      // Without an epoch, what stopped it before a resume would pause the run again.
      news ??= { epoch, ...end.interrupted };
    }
    fillWindow();
  }

  function collect(sample: EndedSample): void {
    const { failure } = sample.outcome;
    if (ended.push(sample) === 1) recordAt = Math.min(recordAt, Date.now() + RECORD_INTERVAL_MS);
    if (!failure) failedInARow.clear();
    else if (sample.ref.round === 0) failedInARow.add(sample.ref.question);
    if (failure && failedInARow.size >= FAILURES_BEFORE_PAUSE && !runProgress.pause && !isLastWindow()) {
      const reason = `${failedInARow.size} questions in a row failed. The last: ${failure.cause}: ${failure.message}`;
      news = { reason, epoch: runProgress.epoch };
      failedInARow.clear();
    }
  }

  function fillWindow(): void {
    // A sample throws only when the run is cancelled, and the loop below ends on that too.
    while (hasRoom() && queue[0]) start(queue.shift() as PendingSample).catch(() => {});
  }

  async function record(): Promise<void> {
    const busy = woken || ended.length > 0;
    const told = news;
    woken = false;
    runProgress = await runSteps.recordOutcomes(name, ended.splice(0), told);
    if (news === told) news = undefined;
    runProgress.stuck?.forEach(collect);
    Object.assign(tallies, runProgress.tallies);
    display.show(runProgress.pause ? 'paused' : 'running', tallies, runProgress);
    quietMs = busy ? QUIET_INTERVAL_MS.first : Math.min(quietMs * 2, QUIET_INTERVAL_MS.longest);
    const wakeAt = Math.max(runProgress.pause?.until ?? Infinity, Date.now() + RECORD_INTERVAL_MS);
    recordAt = Math.min(Date.now() + (ended.length ? RECORD_INTERVAL_MS : quietMs), wakeAt);
  }

  async function fetchSamples(from: number): Promise<void> {
    try {
      const next = await runSteps.nextSamples(name, from);
      queue.push(...next.samples);
      cursor = next.cursor;
      Object.assign(tallies, next.tallies);
    } catch (error) {
      news = pauseOf(error);
      cursor = from;
      if (!news) throw error;
    }
  }

  for (;;) {
    fillWindow();
    if (needsSamples()) {
      await fetchSamples(cursor ?? 0);
    } else if (woken || news || Date.now() >= recordAt || (running === 0 && ended.length > 0)) {
      await record();
    } else if (running === 0 && isFull()) {
      // Continuing as new ends children, so it waits until there are none. The store tells what is left.
      return continueAsNew<typeof run>({ run: name, searchable });
    } else if (running === 0 && isLastWindow()) {
      // The store has the last word: it may have lost outcomes, or a command may have added questions.
      await fetchSamples(0);
      if (cursor !== null || woken) continue;
      display.show('completed', tallies, await runSteps.recordOutcomes(name, []));
      if (!woken) return display.figures;
    } else {
      const [dueAt, wasRunning] = [recordAt, running > 0];
      const hasWork = (): boolean => woken || Boolean(news) || needsSamples() || (wasRunning && running === 0);
      if (!(await condition(() => hasWork() || recordAt < dueAt, dueAt - Date.now()))) recordAt = 0;
    }
  }
}
