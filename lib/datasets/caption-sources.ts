import { stat } from 'node:fs/promises';
import { InputError } from '../core/input-error';
import { quote } from './faults';
import { LIMITS } from './limits';
import { listFiles } from './list-files';
import { isMacSidecar } from './match-names';
import { type JsonRoot, parseJson } from './parse-json';
import { decodeText, readBytes, refuseOtherFormats, unreadable } from './read-file';
import { fieldOf } from './track-of';
import { numberIn, tidy, type Value } from './value';
import type { ListedFile } from './zip-files';

/** One video's captions, read only if they are wanted. */
export interface CaptionSource {
  name: string;
  place: string;
  load(): Promise<Value>;
}

const CAPTION_FILE = /\.(json|jsonl|txt)$/i;
const SHAPE = 'Write {"<video>": ["...", ...], ...}, or rows of {"video": ..., "captions": [...]}.';

export async function captionSources(path: string): Promise<CaptionSource[]> {
  if ((await stat(path).catch(unreadable(path))).isDirectory()) {
    const read = (file: string) => (): Promise<Buffer> => readBytes(file, LIMITS.captionFileBytes);
    return (await listFiles(path)).flatMap((file) => sourcesOfFile({ path: file, place: file, read: read(file) }));
  }
  const bytes = await readBytes(path);
  if (bytes.toString('latin1', 0, 2) === 'PK' && !/\.(xlsx|ods)$/i.test(path)) {
    return (await (await import('./zip-files.js')).zipFiles(bytes, path)).flatMap(sourcesOfFile);
  }
  refuseOtherFormats(bytes, path);
  if (/\.(csv|tsv|parquet|srt|vtt)$/i.test(path)) throw new InputError(`${path}: captions must be JSON. ${SHAPE}`);
  return sourcesOfJson(parseJson(decodeText(bytes, path), path), path);
}

function sourcesOfFile({ path, place, read }: ListedFile): CaptionSource[] {
  if (!CAPTION_FILE.test(path) || isMacSidecar(path)) return [];
  const load = async (): Promise<Value> => {
    const text = decodeText(await read(), place);
    if (/\.txt$/i.test(path)) return text.trimEnd().split(/\r\n?|\n/, LIMITS.captionsPerVideo + 1);
    const values = parseJson(text, place).map(({ value }) => value);
    if (values.length > 1) return values;
    const [value = null] = values;
    // `{"<video>": [...]}` in the video's own file.
    const [only] = value instanceof Map && value.size === 1 ? value : [];
    return only && (numberIn(only[0]) === undefined || typeof only[1] !== 'string') ? only[1] : value;
  };
  const name = path.replace(CAPTION_FILE, '');
  return [...new Set([name, name.replace(/[_.-](caps?|captions?)$/i, '')])].map((name) => ({ name, place, load }));
}

function sourcesOfJson(roots: JsonRoot[], file: string): CaptionSource[] {
  const sources: CaptionSource[] = [];
  const add = (name: string, value: Value): void => {
    sources.push({ name, place: `${file}, video ${quote(name)}`, load: async () => value });
  };
  const timedRows = new Map<string, Value[]>();
  for (const { value, line } of roots) {
    for (const [index, row] of (Array.isArray(value) ? value : [value]).entries()) {
      const place = Array.isArray(value) ? `row ${index + 1}` : `line ${line}`;
      if (!(row instanceof Map)) throw new InputError(`${file}, ${place}: it names no video. ${SHAPE}`);
      const video = fieldOf(row, ['video', 'video_id', 'video_name', 'q_uid']);
      if (typeof video !== 'string') for (const [name, captions] of row) add(tidy(name), captions);
      else if (fieldOf(row, ['captions']) !== undefined) add(tidy(video), row);
      else if (!timedRows.get(tidy(video))?.push(row)) timedRows.set(tidy(video), [row]);
    }
  }
  for (const [name, rows] of timedRows) add(name, rows);
  return sources;
}
