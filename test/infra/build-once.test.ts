import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildOnce } from '../../infra/cache';
import { useScratchFolders } from './scratch';

const newFolder = useScratchFolders();
const quiet = () => {};
const fill = async (empty: string) => {
  await sleep(100);
  writeFileSync(join(empty, 'whole'), '');
};

test('of several callers at once, one builds and all see the result', async () => {
  const folder = join(newFolder(), 'tool');
  const counted = jest.fn(fill);
  const seen = await Promise.all(
    [1, 2, 3].map(() => buildOnce(folder, quiet, counted).then(() => readdirSync(folder))),
  );
  expect(seen).toEqual([['whole'], ['whole'], ['whole']]);
  expect(counted).toHaveBeenCalledTimes(1);
});

test('a failed build leaves nothing behind', async () => {
  const cache = newFolder();
  await expect(buildOnce(join(cache, 'tool'), quiet, () => Promise.reject(new Error('offline')))).rejects.toThrow(
    'offline',
  );
  expect(readdirSync(cache)).toEqual([]);
});

test('takes over the lock and clears the files of a killed build', async () => {
  const folder = join(newFolder(), 'tool');
  mkdirSync(`${folder}.lock`);
  mkdirSync(`${folder}@killed/half`, { recursive: true });
  await buildOnce(folder, quiet, fill);
  expect(readdirSync(folder)).toEqual(['whole']);
  expect(existsSync(`${folder}@killed`)).toBe(false);
});
