import { type AnswerEvidence, EVIDENCE_CALLBACK, type PageData } from '../page-data';
import { element } from './element';

/** What each script handed over: gzipped JSON, in base64. */
const packed = new WeakMap<object, string>();
Object.assign(window, { [EVIDENCE_CALLBACK]: (text: string) => packed.set(document.currentScript ?? {}, text) });

export async function loadEvidence(data: PageData, file: number, key: number): Promise<AnswerEvidence> {
  const script = element('script', { src: `${data.folder}/${data.evidenceFiles[file]}` });
  await new Promise((done) => document.head.append(Object.assign(script, { onload: done, onerror: done })));
  script.remove();

  const text = packed.get(script);
  if (text === undefined) {
    const folder = decodeURIComponent(data.folder);
    throw new Error(`The evidence cannot be read. Keep the folder ${folder} beside this page, or build it again.`);
  }
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(unpacked).json())[key];
}
