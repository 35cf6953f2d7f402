import { ApplicationFailure } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { type Pause, RunPaused } from '../lib/core/control';
import { DEFAULT_CONCURRENCY } from '../lib/core/model';
import type { EndedSample, RunProgress, RunSteps, Tallies } from '../lib/core/run-steps';
import { sumUsage } from '../lib/core/usage';
import type { WorkerDeps } from '../lib/models/fleet/worker-deps';
import { isLive, readPresences } from '../lib/store/fleet/presence';
import { recordsDamaged } from '../lib/store/runs/pauses';
import { pageOf } from '../lib/store/runs/run-store';
import { waitingReasons } from '../lib/store/runs/waiting-reasons';
import { isStoreFull } from '../lib/store/store';
import { BATCHED_WINDOW } from './question-window';
import { RunRecords } from './run-records';
import { endStuckSamples } from './stuck-samples';

const RUNS_KEPT = 8;
/** Bounds the size of one result in the run's history. */
const MOST_SAMPLES = 512;

/** The light steps, which the workflows take as local activities. */
export function runActivities(workerDeps: WorkerDeps): RunSteps {
  const { store, board } = workerDeps;
  const recordsByRun = new LRUCache<string, Promise<RunRecords>>({ max: RUNS_KEPT });

  async function recordsOf(name: string): Promise<RunRecords> {
    const { run } = workerDeps.gate(name);
    const control = await run.control.get();
    if (!control) throw new RunPaused(recordsDamaged(store.location));
    const key = `${name} ${control.epoch}`;
    const records = recordsByRun.get(key) ?? RunRecords.open(run, control);
    recordsByRun.set(key, records);
    records.catch(() => recordsByRun.delete(key));
    return records;
  }

  /** Why waiting would not cure this error. Any other is thrown on, and retried. */
  async function pauseFor(name: string, error: unknown): Promise<Pause> {
    const gate = workerDeps.gate(name);
    if (error instanceof RunPaused) return error.pause;
    if (!isStoreFull(error)) throw error;
    await gate.refresh().catch(() => {});
    return (await gate.raiseStoreFull()).pause;
  }

  async function pausing<T>(name: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const pause = await pauseFor(name, error);
      throw ApplicationFailure.nonRetryable(pause.reason, 'RunPaused', pause);
    }
  }

  async function runProgress(name: string, ended: EndedSample[], news: Pause | undefined): Promise<RunProgress> {
    const gate = workerDeps.gate(name);
    const records = await recordsOf(name);
    const { control } = records;
    const [tallies, meters, presences] = await Promise.all([
      records.record(ended),
      gate.run.meters(),
      readPresences(store),
      gate.refresh(),
    ]);
    const isCurrent = news && (news.epoch ?? control.epoch) === control.epoch && (news.until ?? Infinity) > Date.now();
    if (isCurrent) await gate.raise(news);
    const { calls, dollars } = sumUsage([...meters.values()].flatMap(({ spending }) => spending));
    const concurrency = Object.keys(control.queues.models).map(
      (model) => board.concurrency(model) || (control.limits[model]?.concurrency ?? DEFAULT_CONCURRENCY),
    );
    return {
      epoch: control.epoch,
      tallies,
      total: records.total,
      calls,
      dollars,
      window: control.batch.length > 0 ? BATCHED_WINDOW : records.window.size(Math.max(1, ...concurrency)),
      stuck: records.hasOwnMethods && ended.length === 0 ? await endStuckSamples() : undefined,
      pause: gate.pause,
      waiting: waitingReasons(name, control, [...presences.values()].filter(isLive)),
    };
  }

  return {
    nextSamples: (name, cursor) =>
      pausing(name, async () => {
        const records = await recordsOf(name);
        const tallies: Tallies = {};
        for (let page = pageOf(cursor); page < records.pageCount; page++) {
          const { samples: all, tally } = await records.pending(page);
          tallies[page] = tally;
          const ahead = all.filter(({ question }) => question >= cursor);
          const last = (ahead[MOST_SAMPLES] ?? ahead.at(-1))?.question;
          if (last !== undefined)
            return { samples: ahead.filter(({ question }) => question <= last), cursor: last + 1, tallies };
        }
        return { samples: [], cursor: null, tallies };
      }),

    // Outcomes that a full store did not take are computed again, from stored replies, after the resume.
    recordOutcomes: (name, ended, news) =>
      runProgress(name, ended, news).catch(async (error: unknown) => {
        const pause = await pauseFor(name, error);
        return { tallies: {}, total: 0, calls: 0, dollars: null, window: 0, pause, waiting: [] };
      }),

    loadSample: (ref) =>
      pausing(ref.run, async () => {
        const records = await recordsOf(ref.run);
        return { sample: await records.sample(ref), queues: records.control.queues };
      }),

    saveDetail: (ref, detail) =>
      pausing(ref.run, () => workerDeps.gate(ref.run).run.detail(ref).put(detail, { sync: false })),
  };
}
