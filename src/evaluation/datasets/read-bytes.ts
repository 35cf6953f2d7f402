import { readFile, stat } from 'node:fs/promises';
import { messageOf } from '../../core/failure';
import { InputError } from '../../core/input-error';
import { LIMITS, overLimit } from './limits';

export async function readBytes(path: string, limit: number = LIMITS.fileBytes): Promise<Buffer> {
  const facts = await stat(path).catch(unreadable(path));
  if (facts.isDirectory()) throw new InputError(`${path} is a folder. Name a file.`);
  if (!facts.isFile()) throw new InputError(`${path} is a pipe or a device. Save the data to a file and name that.`);
  if (facts.size > limit) throw new InputError(overLimit(path, limit, 'bytes', 'Split the file.'));
  return readFile(path).catch(unreadable(path));
}

/** Turns a file system error into a message for the user. */
export function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code === 'ENOENT') throw new InputError(`${path} does not exist. Check the path.`);
    throw new InputError(`${path} cannot be read (${messageOf(error)}). Check the path and its permissions.`);
  };
}
