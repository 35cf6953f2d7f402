import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { messageOf } from '../core/failure';
import { InputError } from '../core/input-error';
import { LIMITS, overLimit } from './limits';

const LARGE_BYTES = 2 ** 20;

export async function readBytes(path: string, limit: number = LIMITS.fileBytes): Promise<Buffer> {
  const facts = await stat(path).catch(unreadable(path));
  if (facts.isDirectory()) throw new InputError(`${path} is a folder. Name a file.`);
  if (!facts.isFile()) throw new InputError(`${path} is a pipe or a device. Save the data to a file and name that.`);
  if (facts.size > limit) throw new InputError(overLimit(path, limit, 'bytes', 'Split the file.'));
  return (facts.size > LARGE_BYTES ? readLarge(path, facts.size) : readFile(path)).catch(unreadable(path));
}

/**
 * Once glibc has freed a block of up to 32 MiB, it keeps twice that much spare in every thread for good, which adds
 * 60 MB to a run on a large caption file. A larger block has no such effect, and its untouched part takes no memory.
 */
async function readLarge(path: string, size: number): Promise<Buffer> {
  const block = Buffer.allocUnsafeSlow(Math.max(size, 33 * 2 ** 20));
  let length = 0;
  for await (const chunk of createReadStream(path, { end: size - 1 })) length += (chunk as Buffer).copy(block, length);
  return block.subarray(0, length);
}

/** Turns a file system error into a message for the user. */
export function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code === 'ENOENT') throw new InputError(`${path} does not exist. Check the path.`);
    throw new InputError(`${path} cannot be read (${messageOf(error)}). Check the path and its permissions.`);
  };
}
