import { setTimeout as sleep } from 'node:timers/promises';
import { withLab } from '../support/lab';
import { SlowStore } from '../support/slow-store';
import { type Counts, totalOf } from '../support/store-proxy';
import { actionsDuring } from '../support/temporal-actions';
import { blind, videoevent } from './runs';

// These tests mostly sleep, so they run side by side, each with its own servers.

const ACTIONS_A_SECOND = 30_000 / 86_400;
const SETTLING_MS = 20_000;
const WATCHED_MS = 30_000;

function expectAtMost(counts: Counts, most: number) {
  if (totalOf(counts) > most)
    throw new Error(`Counted ${totalOf(counts)} where ${Math.floor(most)} are allowed: ${JSON.stringify(counts)}`);
}

test.concurrent('four idle workers make at most 6 store requests a minute each', () =>
  withLab(async (lab) => {
    const s3 = await new SlowStore(lab, 0).open();
    try {
      const temporal = await lab.up();
      const flags = ['--store', s3.location('idle'), ...lab.model('m')];
      const proxies = [s3.proxy, await s3.addProxy(), await s3.addProxy(), await s3.addProxy()];
      const workers = await Promise.all(
        proxies.map(({ env }, index) => lab.worker(flags, { ...lab.machine(`idle-${index}`, temporal), ...env })),
      );
      await sleep(2000);
      for (const proxy of proxies) {
        // Opening the store went through this proxy, so any later request would.
        expect(totalOf(proxy.counts)).toBeGreaterThan(0);
        proxy.counts = {};
      }
      await sleep(WATCHED_MS);

      expect(workers.map(({ child }) => child.exitCode)).toEqual([null, null, null, null]);
      for (const { counts } of proxies) expectAtMost(counts, (6 * WATCHED_MS) / 60_000);
    } finally {
      await s3.close();
    }
  }));

test.concurrent('waiting on a quota costs under 30,000 actions a day', () =>
  withLab(async (lab) => {
    lab.start([...videoevent(lab, 'quota', 40, 180), ...lab.model('m'), '--rpm', '12']);
    await lab.untilServed(1);
    await sleep(SETTLING_MS);
    const before = await lab.served();
    const { actions, seconds } = await actionsDuring(lab.home, () => sleep(WATCHED_MS));

    expect(await lab.served()).toBeGreaterThan(before);
    // A new run still looks at the store twice a minute, and later every 15. A look is a timer, a marker and a memo.
    expectAtMost(actions, ACTIONS_A_SECOND * seconds + 3);
  }));

test.concurrent('a hundred questions that wait on a batch cost under 30,000 actions a day', () =>
  withLab(async (lab) => {
    const questions = 100;
    await lab.script({ record: true, batch: { delayMs: 1e9 } });
    const { child } = lab.start([...blind(lab, 'batch', questions), ...lab.model('m'), '--batch', 'reasoner']);
    await lab.until('every request to be in a batch', async () => {
      const uploads = (await lab.server.requests()).filter(({ path }) => path === '/v1/files');
      return uploads.flatMap(({ body }) => String(body).match(/^\{"custom_id"/gm) ?? []).length >= questions;
    });
    await sleep(SETTLING_MS);
    const { actions, seconds } = await actionsDuring(lab.home, () => sleep(WATCHED_MS));

    expect(child.exitCode).toBeNull();
    // A new batch is polled more often than it will be for the rest of the day. A poll is a timer and an activity.
    const earlyPolls = 3 * 2 * (await lab.server.stats()).batchesCreated;
    expectAtMost(actions, Math.min(ACTIONS_A_SECOND * seconds + earlyPolls, questions / 2));
    expect(Object.keys(actions).filter((kind) => /retry|heartbeat/i.test(kind))).toEqual([]);
  }));
