import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Store } from './store';

export function folderStore(root: string): Store {
  function pathOf(key: string): string {
    // Parts of a key come from workflow input.
    if (/(^|[\\/])\.\.([\\/]|$)/.test(key)) throw new Error(`The key ${key} leads out of the store.`);
    return join(root, key);
  }

  return {
    location: root,

    get: (key) => unlessAbsent(readFile(pathOf(key))),

    async put(key, bytes, { sync } = { sync: true }) {
      const path = pathOf(key);
      const folder = dirname(path);
      const draft = join(folder, `.${randomUUID()}`);
      const write = (): Promise<void> => writeFile(draft, bytes, { flush: sync });
      try {
        await write().catch(() => mkdir(folder, { recursive: true, mode: 0o700 }).then(write));
        await rename(draft, path);
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
      // Windows cannot open a folder.
      if (sync && process.platform !== 'win32') await syncFolder(folder);
    },

    async create(key, bytes) {
      const path = pathOf(key);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      return writeFile(path, bytes, { flag: 'wx', flush: true }).then(
        () => true,
        (error: NodeJS.ErrnoException) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
      );
    },

    modifiedAt: async (key) => (await stat(pathOf(key))).mtimeMs,

    async list(prefix) {
      const names = await unlessAbsent(readdir(pathOf(prefix)));
      return names?.filter((name) => !name.startsWith('.')) ?? [];
    },

    delete: (key) => unlessAbsent(unlink(pathOf(key))),

    close() {},
  };
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

function unlessAbsent<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}
