import fc from 'fast-check';
import { LEASE_MS } from '../../lib/core/lease';
import { grantLease, newLeaseTable } from '../../workflows/lease-table';

const seeded = { seed: 1, numRuns: 200 };
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const request = (worker: string, more: object) => ({ worker, queues: [], quotas: {}, runs: {}, claims: {}, ...more });
/** Which worker renews, and whether the answer reaches it. */
const renewals = fc.array(fc.tuple(fc.nat(4), fc.boolean()), { maxLength: 60 });
const fourRounds = Array.from({ length: 20 }, (_, index) => [index % 5, true] as const);

test('workers never hold more than the whole quota, whatever answers are lost, and soon share all of it', () => {
  fc.assert(
    fc.property(renewals, fc.integer({ min: 1, max: 100 }), (turns, concurrency) => {
      const table = newLeaseTable(0);
      const held = Array.from({ length: 5 }, () => ({ slots: 0, fraction: 0 }));
      for (const [id, arrives] of [...turns, ...fourRounds]) {
        const quotas = { q: { sources: [{ model: 'm', wanted: { concurrency } }], learned: {}, held: held[id] } };
        const { slots, fraction } = grantLease(table, request(`w${id}`, { quotas }), 0).quotas.q!;
        if (arrives) held[id] = { slots, fraction };
        expect(sum(held.map(({ slots }) => slots))).toBeLessThanOrEqual(concurrency);
        expect(sum(held.map(({ fraction }) => fraction))).toBeLessThanOrEqual(1 + 1e-9);
      }
      const slots = held.map((each) => each.slots);
      expect(sum(slots)).toBe(concurrency);
      expect(Math.max(...slots) - Math.min(...slots)).toBeLessThanOrEqual(1);
      expect(sum(held.map(({ fraction }) => fraction))).toBeCloseTo(1);
    }),
    seeded,
  );
});

test('workers that spend up to their caps never pass the budget together', () => {
  const turns = fc.array(fc.tuple(fc.nat(4), fc.boolean(), fc.double({ min: 0, max: 1, noNaN: true })), {
    maxLength: 80,
  });
  fc.assert(
    fc.property(turns, (all) => {
      const table = newLeaseTable(0);
      const workers = Array.from({ length: 5 }, () => ({ spent: 0, cap: 0 }));
      for (const [id, arrives, share] of all) {
        const worker = workers[id]!;
        const meters = { revision: 0, dollars: { earlier: 3 } };
        const run = { drives: true, spent: worker.spent, budget: { dollars: 10, cap: worker.cap }, meters };
        const { cap } = grantLease(table, request(`w${id}`, { runs: { run } }), 0).runs.run!;
        // It goes on spending under its old cap until the answer is there.
        worker.spent += share * Math.max(0, worker.cap - worker.spent);
        if (arrives) worker.cap = cap;
        expect(sum(workers.map(({ spent, cap }) => Math.max(spent, cap)))).toBeLessThanOrEqual(7 + 1e-9);
      }
    }),
    seeded,
  );
});

test("a dead worker's dollars go to the others only once the store has told what it spent", () => {
  const table = newLeaseTable(0);
  const renew = (worker: string, now: number, meters?: object) => {
    const run = { drives: worker === 'dead', spent: 0, budget: { dollars: 10, cap: 0 }, meters };
    return grantLease(table, request(worker, { runs: { run } }), now).runs.run!;
  };
  expect(renew('dead', 0, { revision: 0, dollars: {} }).cap).toBe(10);
  expect(renew('live', 1)).toMatchObject({ cap: 0, isDriven: true });
  expect(renew('live', LEASE_MS + 1, { revision: 0, dollars: {} })).toMatchObject({
    cap: 0,
    needsMeters: true,
    isDriven: false,
  });
  expect(renew('live', LEASE_MS + 2, { revision: 1, dollars: { dead: 6 } })).toMatchObject({
    cap: 4,
    isBudgetSpent: false,
  });
});

test('no two workers hold one claim, also while one that had the whole area is joined by others', () => {
  const turns = fc.array(fc.tuple(fc.nat(2), fc.boolean(), fc.subarray(['a', 'b', 'c'])), { maxLength: 60 });
  fc.assert(
    fc.property(turns, (all) => {
      const table = newLeaseTable(0);
      const held: (string[] | 'all' | undefined)[] = [[], [], []];
      for (const [id, arrives, wanted] of all) {
        const before = held[id];
        if (before !== 'all') held[id] = before?.filter((name) => wanted.includes(name));
        const claims = { area: before === 'all' ? 'all' : wanted };
        const granted = grantLease(table, request(`w${id}`, { claims }), 0).claims.area;
        if (arrives) held[id] = granted;
        const names = held.flatMap((each) => (each === 'all' ? ['a', 'b', 'c'] : (each ?? [])));
        expect(new Set(names).size).toBe(names.length);
      }
    }),
    seeded,
  );
});

test('a worker that is known to have exited holds nothing, and one that asks for nothing is forgotten', () => {
  const table = newLeaseTable(0);
  grantLease(table, request('killed', { claims: { area: ['a'] } }), 0);
  expect(grantLease(table, request('next', { claims: { area: ['a'] } }), 0).claims.area).toBeUndefined();
  expect(grantLease(table, request('next', { claims: { area: ['a'] }, exited: ['killed'] }), 0).claims.area).toBe(
    'all',
  );
  expect(grantLease(table, request('next', {}), 0).workers).toEqual([]);
});
