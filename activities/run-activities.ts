import { ApplicationFailure } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { type Pause, RunPaused } from '../lib/core/control';
import { DEFAULT_CONCURRENCY } from '../lib/core/model';
import type { EndedSample, RunSteps, Standing, Tallies } from '../lib/core/run-steps';
import { sumUsage } from '../lib/core/usage';
import type { Workplace } from '../lib/models/fleet/workplace';
import { isLive, readPresences } from '../lib/store/fleet/presence';
import { recordsDamaged } from '../lib/store/runs/pauses';
import { pageOf } from '../lib/store/runs/run-store';
import { waitingReasons } from '../lib/store/runs/waiting-reasons';
import { isStoreFull } from '../lib/store/store';
import { BATCHED_WINDOW } from './question-window';
import { RunBook } from './run-book';
import { endStuckSamples } from './stuck-samples';

const BOOKS_KEPT = 8;
/** Bounds the size of one result in the run's history. */
const MOST_SAMPLES = 512;

/** The light steps, which the workflows take as local activities. */
export function runActivities(workplace: Workplace): RunSteps {
  const { store, board } = workplace;
  const books = new LRUCache<string, Promise<RunBook>>({ max: BOOKS_KEPT });

  async function bookOf(name: string): Promise<RunBook> {
    const { run } = workplace.gate(name);
    const control = await run.control.get();
    if (!control) throw new RunPaused(recordsDamaged(store.location));
    const key = `${name} ${control.epoch}`;
    const book = books.get(key) ?? RunBook.open(run, control);
    books.set(key, book);
    book.catch(() => books.delete(key));
    return book;
  }

  /** Why waiting would not cure this error. Any other is thrown on, and retried. */
  async function pauseFor(name: string, error: unknown): Promise<Pause> {
    const gate = workplace.gate(name);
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

  async function standing(name: string, ended: EndedSample[], news: Pause | undefined): Promise<Standing> {
    const gate = workplace.gate(name);
    const book = await bookOf(name);
    const { control } = book;
    const [tallies, meters, presences] = await Promise.all([
      book.record(ended),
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
      total: book.total,
      calls,
      dollars,
      window: control.batch.length > 0 ? BATCHED_WINDOW : book.window.size(Math.max(1, ...concurrency)),
      stuck: book.hasOwnMethods && ended.length === 0 ? await endStuckSamples() : undefined,
      pause: gate.pause,
      waiting: waitingReasons(name, control, [...presences.values()].filter(isLive)),
    };
  }

  return {
    nextSamples: (name, cursor) =>
      pausing(name, async () => {
        const book = await bookOf(name);
        const tallies: Tallies = {};
        for (let page = pageOf(cursor); page < book.pageCount; page++) {
          const { samples: all, tally } = await book.pending(page);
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
      standing(name, ended, news).catch(async (error: unknown) => {
        const pause = await pauseFor(name, error);
        return { tallies: {}, total: 0, calls: 0, dollars: null, window: 0, pause, waiting: [] };
      }),

    loadSample: (ref) =>
      pausing(ref.run, async () => {
        const book = await bookOf(ref.run);
        return { sample: await book.sample(ref), queues: book.control.queues };
      }),

    saveDetail: (ref, detail) =>
      pausing(ref.run, () => workplace.gate(ref.run).run.detail(ref).put(detail, { sync: false })),
  };
}
