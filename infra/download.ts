import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { appendFile, mkdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { Notify } from './notify';

/** Saves `url` as `file` once its checksum is right. A download that was cut short goes on from where it stopped. */
export async function download(url: string, sha256: string, file: string, notify: Notify): Promise<void> {
  const partial = `${file}.partial`;
  await mkdir(dirname(file), { recursive: true });
  await rename(file, partial).catch(() => appendFile(partial, ''));
  if ((await checksum(partial)) !== sha256) {
    try {
      await fetchRest(url, partial, (progress) => notify(`Downloading ${basename(file)}: ${progress}`));
    } catch (cause) {
      const reason = ((cause as Error).cause ?? cause) as Error;
      throw new Error(`Could not download ${url}: ${reason.message}. Run the command again to go on.`, { cause });
    }
    if ((await checksum(partial)) !== sha256) {
      await rm(partial);
      throw new Error(`The download of ${url} has the wrong checksum and was deleted. Run the command again.`);
    }
  }
  await rename(partial, file);
}

export async function fetchText(url: string): Promise<string> {
  const response = await fetch(url, { dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok) throw new Error(`Could not download ${url}: HTTP ${response.status}.`);
  return response.text();
}

async function fetchRest(url: string, partial: string, notify: Notify): Promise<void> {
  const { size } = await stat(partial);
  const headers: Record<string, string> = size > 0 ? { range: `bytes=${size}-` } : {};
  const response = await fetch(url, { headers, dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    // 416: nothing is missing, so the checksum decides.
    if (response.status === 416) return;
    throw new Error(`HTTP ${response.status}`);
  }
  const resumed = response.status === 206;
  let bytes = resumed ? size : 0;
  const total = bytes + Number(response.headers.get('content-length'));
  const progress = setInterval(() => notify(`${Math.round(bytes / 1e6)} of ${Math.round(total / 1e6)} MB`), 5000);
  async function* count(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      yield chunk;
    }
  }
  try {
    await pipeline(count(response.body), createWriteStream(partial, { flags: resumed ? 'a' : 'w' }));
  } finally {
    clearInterval(progress);
  }
}

export async function checksum(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file, { highWaterMark: 2 ** 20 }), hash);
  return hash.digest('hex');
}

/** Hugging Face, or the mirror that its own clients would use. */
export function hubUrl(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

export function hubFileUrl(repository: string, commit: string, path: string): string {
  return `${hubUrl()}/${repository}/resolve/${commit}/${path.split('/').map(encodeURIComponent).join('/')}`;
}
