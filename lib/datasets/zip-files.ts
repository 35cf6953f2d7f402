import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { type Entry, fromBufferPromise } from 'yauzl';
import { messageOf } from '../core/failure';
import { InputError } from '../core/input-error';
import { LIMITS, overLimit } from './limits';

/** A file in a zip or a folder, not read yet. `place` names it in messages. */
export interface ListedFile {
  path: string;
  place: string;
  read(): Promise<Buffer>;
}

/** Lists a zip's files. Their declared sizes are checked before unpacking, and yauzl stops one that exceeds its own. */
export async function zipFiles(bytes: Buffer, file: string): Promise<ListedFile[]> {
  const damaged = (error: unknown): never => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} cannot be unpacked (${messageOf(error)}). Download or pack it again.`);
  };
  const zip = await fromBufferPromise(bytes).catch(damaged);
  if (zip.entryCount > LIMITS.rows) throw new InputError(overLimit(file, LIMITS.rows, 'files', 'Split it.'));

  const unpack = async (entry: Entry, place: string): Promise<Buffer> => {
    if (entry.uncompressedSize > LIMITS.captionFileBytes) {
      throw new InputError(overLimit(place, LIMITS.captionFileBytes, 'bytes when unpacked', 'Use fewer captions.'));
    }
    const content = await buffer(await zip.openReadStreamPromise(entry));
    if (crc32(content) !== entry.crc32) throw new Error('wrong checksum');
    return content;
  };
  const list = async (): Promise<ListedFile[]> => {
    const files: ListedFile[] = [];
    let total = 0;
    for await (const entry of zip.eachEntry()) {
      total += entry.uncompressedSize;
      if (total > LIMITS.fileBytes) {
        throw new InputError(overLimit(file, LIMITS.fileBytes, 'bytes when unpacked', 'Split it.'));
      }
      const place = `${file}, ${entry.fileName}`;
      files.push({ path: entry.fileName, place, read: () => unpack(entry, place).catch(damaged) });
    }
    return files;
  };
  return list().catch(damaged);
}
