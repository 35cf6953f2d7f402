import { mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderStore } from '../../../lib/store/folder-store';
import { liveOwner, Ownership } from '../../../lib/store/runs/ownership';
import { RunStore } from '../../../lib/store/runs/run-store';
import { newWorkerId } from '../../../lib/store/worker-id';

const folder = mkdtempSync(join(tmpdir(), 'vidqa-ownership-'));
const runOf = (name: string) => new RunStore(folderStore(folder), name);
let elapsedMs = 0;
beforeEach(() => jest.spyOn(performance, 'now').mockImplementation(() => elapsedMs));
afterEach(() => jest.restoreAllMocks());
afterAll(() => rmSync(folder, { recursive: true }));

async function owns(ownership: Ownership, afterMs = 0) {
  elapsedMs += afterMs;
  await ownership.keep([]);
  return ownership.isOwner;
}

test('another machine takes over only after it has seen the record unchanged for 30 s, and the old owner finds out', async () => {
  const [first, second] = ['far-1-a', 'far-2-b'].map((id) => new Ownership(runOf('silent'), id)) as [
    Ownership,
    Ownership,
  ];
  expect([await owns(first), await owns(second), await owns(second, 29_000)]).toEqual([true, false, false]);
  expect([await owns(first), await owns(second, 2000), await owns(second, 29_000)]).toEqual([true, false, false]);
  expect([await owns(second, 1000), await owns(first)]).toEqual([true, false]);
});

test('one of several takes over at once from an owner that has left, or has died on this machine', async () => {
  const left = new Ownership(runOf('left'), newWorkerId());
  await owns(left);
  await left.release();
  await owns(new Ownership(runOf('died'), newWorkerId().replace(/-\d+-/, '-2147483647-')));
  for (const run of [runOf('left'), runOf('died')]) {
    expect(await liveOwner(run)).toBeUndefined();
    const won = await Promise.all([1, 2, 3].map(() => owns(new Ownership(run, newWorkerId()))));
    expect(won.filter(Boolean)).toHaveLength(1);
  }
});

test("a reader judges a far owner by the store's clock, not by its own", async () => {
  await new Ownership(runOf('far'), 'far-1-a').keep(['for a reason']);
  const old = new Date(Date.now() - 31_000);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 180_000);
  expect(await liveOwner(runOf('far'))).toMatchObject({ waiting: ['for a reason'] });
  utimesSync(join(folder, 'runs/far/owners/1.json.gz'), old, old);
  expect(await liveOwner(runOf('far'))).toBeUndefined();
});
