import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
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
 * Reads into a buffer of over 32 MiB. After freeing a smaller one, glibc keeps twice its size in every thread, which adds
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

export async function readText(path: string): Promise<string> {
  return decodeText(await readBytes(path), path);
}

/** UTF-8, or UTF-16 with a byte-order mark. Code pages are refused: a wrong guess would silently change prompts. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(
      `${file} is not UTF-8 text: it is binary, or in an encoding such as Windows-1252. ` +
        'Save it as UTF-8 (in Excel, "CSV UTF-8").',
    );
  }
}

const SAVE_AS_CSV = 'Save the sheet as "CSV UTF-8".';

/** What users pass by mistake, known by how the file starts when read as Latin-1. */
const OTHER_FORMATS: [start: RegExp, problem: string][] = [
  [/^PK.*(\[Content_Types\]\.xml|xl\/|_rels\/|docProps\/|opendocument)/s, `is a spreadsheet workbook. ${SAVE_AS_CSV}`],
  [/^\xd0\xcf.\xe0/s, `is an Excel workbook. ${SAVE_AS_CSV}`],
  [/^(PK[^ -~]{2}|[^ -\xff]\x8b)/, 'is a compressed archive. Unpack it and name the file inside.'],
  [/^version https:\/\/git-lfs/, 'is a Git LFS pointer, not the data. Run "git lfs pull".'],
  [/^\s*<(!doctype html|html)/i, 'is a web page, not the data. Download the raw file.'],
  [/^([^\0]\0[^\0]\0|\0[^\0]\0[^\0])/, 'is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.'],
];

export function refuseOtherFormats(bytes: Buffer, file: string): void {
  const start = bytes.toString('latin1', 0, 200);
  const [, problem] = OTHER_FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  if (problem) throw new InputError(`${file} ${problem}`);
}
