import fc from 'fast-check';
import { AdaptiveRate } from '../../../../lib/models/quota/adaptive-rate';
import { Limiter } from '../../../../lib/models/quota/limiter';
import { ModelQuota } from '../../../../lib/models/quota/model-quota';
import { fairShare, wholeQuota } from '../../../../lib/models/quota/shares';
import { TokenBucket } from '../../../../lib/models/quota/token-bucket';

const seeded = { seed: 1, numRuns: 200 };
const applicant = (run: string, order = 0) => ({ run, order, signal: new AbortController().signal });

test('a token bucket lets through its rate, and at most one burst and one request more', () => {
  const costs = fc.array(fc.integer({ min: 1, max: 500 }), { minLength: 2, maxLength: 200 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e7 }), costs, fc.nat(100_000), (perMinute, amounts, idleMs) => {
      const bucket = new TokenBucket();
      bucket.setRate(perMinute, 0);
      let now = idleMs;
      for (const amount of amounts) {
        now += bucket.waitMs(now);
        expect(bucket.waitMs(now)).toBeLessThan(1e-3);
        bucket.use(amount);
      }
      const dueMs = (amounts.slice(0, -1).reduce((a, b) => a + b) * 60_000) / perMinute;
      expect(now - idleMs).toBeGreaterThanOrEqual(dueMs - 200.01);
      expect(now - idleMs).toBeLessThanOrEqual(dueMs + 0.01);
    }),
    seeded,
  );
});

test('fair shares add up to the whole, and go to the active workers', () => {
  fc.assert(
    fc.property(
      fc.array(fc.boolean(), { minLength: 1, maxLength: 9 }),
      fc.integer({ min: 1, max: 300 }),
      (actives, concurrency) => {
        const shares = actives.map((active, me) => {
          const peers = actives.map((each, id) => ({
            active: each,
            first: id < me,
            wanted: {},
            learned: {},
            slots: 0,
            fraction: 0,
          }));
          return fairShare(active, peers.toSpliced(me, 1), concurrency);
        });
        expect(shares.reduce((sum, { slots }) => sum + slots, 0)).toBe(concurrency);
        expect(shares.reduce((sum, { fraction }) => sum + fraction, 0)).toBeCloseTo(1);
        if (actives.includes(true)) expect(shares.filter(({ slots }, id) => slots > 0 && !actives[id])).toEqual([]);
      },
    ),
    seeded,
  );
});

test('however their writes and reads interleave, workers never use more slots than there are', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(2), { minLength: 30, maxLength: 60 }), async (turns) => {
      const limits = { concurrency: 7 };
      const workers = [0, 1, 2].map(() => ({
        quota: new ModelQuota(() => {}),
        written: undefined as any,
        reads: false,
      }));
      for (const id of [...turns, ...Array.from({ length: 6 }, () => [0, 1, 2]).flat()]) {
        const worker = workers[id]!;
        if (!worker.written) {
          const each = applicant('run');
          void worker.quota.serving(each, limits, () => new Promise(() => {}));
          for (let call = 0; call < 9; call++) void worker.quota.limiter.turn(each);
        }
        const peers = workers.flatMap(({ written }, other) =>
          other !== id && written ? [{ ...written, first: other < id }] : [],
        );
        if (worker.reads) worker.quota.settle(peers, {});
        else worker.written = worker.quota.announce();
        worker.reads = !worker.reads;
        expect(workers.reduce((sum, { quota }) => sum + quota.limiter.inFlight, 0)).toBeLessThanOrEqual(7);
      }
      expect(workers.reduce((sum, { quota }) => sum + quota.limiter.inFlight, 0)).toBeGreaterThan(0);
    }),
    seeded,
  );
});

test('a worker that has lost its share can still finish the call that holds its slot', async () => {
  const quota = new ModelQuota(() => {});
  const each = applicant('run');
  const limits = { concurrency: 1, rpm: 6000 };
  await quota.serving(each, limits, async () => {
    quota.announce();
    quota.settle([], {});
    await quota.limiter.turn(each);
    quota.settle([{ active: true, first: true, wanted: limits, learned: {}, slots: 0, fraction: 1 }], {});
    expect(quota.announce()).toMatchObject({ slots: 1, fraction: 0 });
    await quota.limiter.turn(each, 0, true);
  });
});

test("the lowest run's limit holds, vidqa limits overrides it, and the provider's caps both", () => {
  const stakes = [
    { wanted: { rpm: 500, concurrency: 8 }, learned: {} },
    { wanted: { rpm: 300 }, learned: { tpm: 9000 } },
  ];
  expect(wholeQuota(stakes, {})).toEqual({ concurrency: 8, rpm: 300, tpm: 9000 });
  expect(wholeQuota(stakes, { rpm: 800, tpm: 20_000 })).toEqual({ concurrency: 8, rpm: 800, tpm: 9000 });
  expect(wholeQuota([], {})).toEqual({ concurrency: 64, rpm: Infinity, tpm: Infinity });
});

test('turns rotate among runs, and go to the earliest question of each', async () => {
  const limiter = new Limiter();
  const served: string[] = [];
  const waiting = (['big3', 'big1', 'big2', 'big4', 'tiny9', 'tiny8'] as const).map(async (name) => {
    await limiter.turn(applicant(name.slice(0, -1), Number(name.at(-1))));
    served.push(name);
    limiter.release();
  });
  limiter.allow({ concurrency: 1, rpm: Infinity, tpm: Infinity });
  await Promise.all(waiting);
  expect(served).toEqual(['big1', 'tiny8', 'big2', 'tiny9', 'big3', 'big4']);
});

describe('an adaptive rate', () => {
  /** Sends as fast as allowed for a minute. Returns the last half minute's accepted and refused requests. */
  function simulate(accepts: (now: number) => boolean) {
    const adaptiveRate = new AdaptiveRate();
    const counts = { accepted: 0, refused: 0 };
    for (let now = 0; now < 60_000; now += 60_000 / Math.min(adaptiveRate.rpm, 60_000)) {
      const accepted = accepts(now);
      adaptiveRate.note(accepted, now);
      if (now >= 30_000) counts[accepted ? 'accepted' : 'refused']++;
    }
    return counts;
  }

  test.each([20, 100, 400])('settles at a hidden limit of %i a second', (perSecond) => {
    let fullAt = 0;
    const { accepted, refused } = simulate((now) => {
      if (fullAt - now > 1000) return false;
      fullAt = Math.max(fullAt, now) + 1000 / perSecond;
      return true;
    });
    expect(accepted / (30 * perSecond)).toBeGreaterThan(0.95);
    expect(refused / (accepted + refused)).toBeLessThan(0.1);
  });

  test('is not lowered by refusals that come by chance', () => {
    let count = 0;
    expect(simulate(() => ++count % 20 !== 0).accepted).toBe(28_500);
  });
});
