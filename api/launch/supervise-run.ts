import { setTimeout as sleep } from 'node:timers/promises';
import { lastStop } from '../../infra/stop-services';
import { INTERRUPTED, type Pause } from '../../lib/core/control';
import { messageOf } from '../../lib/core/failure';
import { InputError } from '../../lib/core/input-error';
import { type RunStatus, readRunState, runStatus, stateUnder } from '../../lib/results/run-status';
import { hasEnded, readRunResults, runResultsReader } from '../../lib/results/stored/run-results';
import { isS3 } from '../../lib/store/open-store';
import { OWNERSHIP_RENEW_MS, type Ownership } from '../../lib/store/runs/ownership';
import type { Workers } from '../../workers/start-workers';
import type { Launch, Placement } from './launch';
import { RunDriver } from './run-driver';

const TICK_MS = 50;
const PROGRESS_MS = 1000;
const DRIVE_MS = 5000;
/** Requests to S3 are billed. While the results do not change, they are read less and less often. */
const READ_MS = { folder: 1000, s3: 5000, longest: 30_000 };
/** A command that stands by looks at the ownership record each second at first, since the owner may be about to leave. */
const EAGER_MS = 40_000;
const STOPPED: Pause = { reason: 'It was stopped with "vidqa down".' };

/** Work that is repeated, never twice at once. It remembers its last error. */
class Repeated {
  error: unknown;
  running: Promise<void> | undefined;
  private startedAt = -Infinity;

  constructor(private readonly work: () => Promise<void>) {}

  every(ms: number): Promise<void> | undefined {
    if (this.running || performance.now() - this.startedAt < (this.error ? PROGRESS_MS : ms)) return this.running;
    this.startedAt = performance.now();
    this.running = this.work()
      .catch((error: unknown) => error)
      .then((error) => {
        [this.error, this.running] = [error, undefined];
      });
    return this.running;
  }
}

/**
 * Drives a run, and reports its progress, until it ends or pauses. A background worker passes the `epoch` of its launch:
 * it leaves when there is a later one, and leaves the run unpaused when it is stopped. `onDriven` hears that the
 * workflow has been started, or that another process is to start it.
 */
export async function superviseRun(
  launch: Launch,
  parts: { placement: Placement; ownership: Ownership; workers: Workers; epoch?: number; onDriven?(): void },
): Promise<RunStatus> {
  const { run, settings } = launch;
  const { onProgress, signal } = launch.launchOptions;
  const { placement, ownership, workers, epoch } = parts;
  const driver = new RunDriver(launch, placement, ownership, workers);
  const { gate } = driver;
  const [startedAt, stopBefore] = [performance.now(), lastStop(settings.home)];
  const readResults = runResultsReader(run);
  const usualReadMs = isS3(run.store.location) ? READ_MS.s3 : READ_MS.folder;
  let [readMs, progressAt, published] = [usualReadMs, 0, ''];
  let failure: unknown;
  workers.ended.catch((error: unknown) => {
    failure = error;
  });

  const renewing = new Repeated(() => {
    published = waiting().join();
    return driver.renew(waiting());
  });
  const driving = new Repeated(() => driver.drive().then(parts.onDriven));
  const reading = new Repeated(async () => {
    driver.hasClosed = false;
    const before = results;
    const [now] = await Promise.all([readResults(), gate.refresh()]);
    const isSame = JSON.stringify(before.spending) === JSON.stringify(now.spending);
    [results, readMs] = [now, isSame ? Math.min(readMs * 1.25, READ_MS.longest) : usualReadMs];
  });
  function waiting(): string[] {
    const [store, temporal] = [renewing.error ?? reading.error, workers.deps.holder.fault ?? driving.error];
    if (store) return [`The store does not answer: ${messageOf(store) || store}`];
    return temporal ? [`Temporal does not answer: ${messageOf(temporal)}`] : driver.waiting;
  }
  function reasonToLeave(): Pause | undefined {
    if (reading.error instanceof InputError) return { reason: reading.error.message };
    if (epoch === undefined && signal?.aborted) return INTERRUPTED;
    if (epoch === undefined && lastStop(settings.home) !== stopBefore) return STOPPED;
    return gate.pause?.isTransient ? undefined : gate.pause;
  }

  // The driver of the run, if that is another process, learns of this launch from its next lease.
  workers.deps.holder.announceStoreChange();
  let [results] = await Promise.all([readResults(), gate.refresh(), renewing.every(0)]);
  while (
    !hasEnded(results) &&
    !reasonToLeave() &&
    !signal?.aborted &&
    (epoch ?? gate.control.epoch) === gate.control.epoch
  ) {
    if (failure) throw failure;
    const isEager = driver.isOwner ? waiting().join() !== published : performance.now() - startedAt < EAGER_MS;
    renewing.every(isEager ? PROGRESS_MS : OWNERSHIP_RENEW_MS);
    driving.every(driver.needsStart ? 0 : DRIVE_MS);
    reading.every(driver.hasClosed ? 0 : readMs);
    if (performance.now() >= progressAt) {
      progressAt = performance.now() + PROGRESS_MS;
      onProgress?.(runStatus(results, stateUnder(run.name, undefined, waiting())));
    }
    await sleep(TICK_MS, undefined, { signal }).catch(() => {});
  }

  const pause = hasEnded(results) ? undefined : reasonToLeave();
  if (pause && !(reading.error instanceof InputError)) await gate.raise(pause);
  await Promise.all([driver.leave(hasEnded(results)), renewing.running]);
  await workers.stop();
  const last = hasEnded(results) ? results : await readRunResults(run).catch(() => results);
  return runStatus(last, await readRunState(run, last, pause).catch(() => stateUnder(run.name, pause)));
}
