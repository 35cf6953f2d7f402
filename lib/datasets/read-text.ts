import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../core/input-error';
import { readBytes } from './read-bytes';

export async function readText(path: string): Promise<string> {
  return decodeText(await readBytes(path), path);
}

/** UTF-8, or UTF-16 with a byte-order mark. Code pages are refused: a wrong guess would change prompts unseen. */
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
