import { crc32 } from 'node:zlib';
import type { Span } from '../core/question';
import type { Footage } from '../core/steps';
import type { PromptItem } from '../core/tools';
import type { VideoSource } from '../core/video';
import { digest } from './digest';
import type { Store } from './store';

const milliseconds = (seconds: number): number => Math.round(seconds * 1000);

export function footagePrefix({ content, frameSize }: Footage): string {
  return `videos/${content}/${frameSize}`;
}

export function frameKey(footage: Footage, time: number): string {
  return `${footagePrefix(footage)}/${milliseconds(time)}.jpg`;
}

export function clipKey(footage: Footage, { start, end }: Span): string {
  return `${footagePrefix(footage)}/${milliseconds(start)}-${milliseconds(end)}.mp4`;
}

/** The keys of what one call shows. They follow from the video's bytes, so they stand for the pictures' content. */
export function footageKeys(footage: Footage | undefined, { frames = [], clip }: PromptItem): string[] {
  if (!footage) return [];
  return [...frames.map((time) => frameKey(footage, time)), ...(clip ? [clipKey(footage, clip)] : [])];
}

/** The record that remembers a file's probe. */
export function probeKey({ location, bytes, stamp }: VideoSource): string {
  return `probes/${digest(`${location}\n${bytes}\n${stamp}`)}`;
}

/** A checksum shaped as an MP4 `free` box, which JPEG and MP4 readers both pass over: the objects stay viewable. */
function seal(bytes: Uint8Array): Buffer {
  const box = Buffer.from('\0\0\0\x0cfree\0\0\0\0', 'latin1');
  box.writeUInt32BE(crc32(bytes), 8);
  return box;
}

export function putFootage(store: Store, key: string, bytes: Uint8Array): Promise<void> {
  return store.put(key, Buffer.concat([bytes, seal(bytes)]), { sync: false });
}

/** A frame or a clip. A damaged one reads as absent. */
export async function getFootage(store: Store, key: string): Promise<Buffer | undefined> {
  const sealed = await store.get(key);
  const bytes = sealed?.subarray(0, -12);
  return bytes && sealed?.subarray(-12).equals(seal(bytes)) ? bytes : undefined;
}
