import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { InputError } from '../core/input-error';
import { LIMITS, overLimit } from './limits';
import { unreadable } from './read-file';

/**
 * Absolute paths of the files under a folder. Links are followed, except to its ancestors, and no folder is read twice.
 */
export async function listFiles(folder: string): Promise<string[]> {
  if (!(await stat(folder).catch(unreadable(folder))).isDirectory()) {
    throw new InputError(`${folder} is not a folder. Name the folder that holds it.`);
  }
  const root = await realpath(folder);
  const files: string[] = [];
  const seen = new Set<string>();
  // Linked folders are read last, so that a folder that can be reached both ways is listed under its own name.
  const [folders, linked] = [[resolve(folder)], [] as string[]];
  let count = 0;
  for (let next = folders.pop(); next !== undefined; next = folders.pop() ?? linked.pop()) {
    const real = await realpath(next).catch(unreadable(next));
    if (seen.has(real) || (real !== root && root.startsWith(join(real, sep)))) continue;
    seen.add(real);
    // An unreadable sub-folder, such as lost+found, is skipped. Files in it are later reported as missing.
    const entries = await readdir(next, { withFileTypes: true }).catch(real === root ? unreadable(folder) : () => []);
    count += entries.length;
    if (count > LIMITS.filesInFolder) {
      throw new InputError(overLimit(folder, LIMITS.filesInFolder, 'files', 'Name a folder further down.'));
    }
    for (const entry of entries) {
      const path = join(next, entry.name);
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
      if (target?.isFile()) files.push(path);
      else if (target?.isDirectory()) (entry.isSymbolicLink() ? linked : folders).push(path);
    }
  }
  return files.sort();
}
