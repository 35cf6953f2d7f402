import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { cacheFolder } from '../../../infra/cache';
import { installNodePackages } from '../../../infra/install-node-packages';
import { findProgram } from '../../../infra/programs';
import { InputError } from '../../../lib/core/input-error';
import { chooseLocalEmbedder, openLocalEmbedder } from '../../../lib/models/providers/local-embedder';
import { TRANSFORMERS_PACKAGE } from '../../../lib/models/providers/transformers';
import { useScratchFolders } from '../../infra/scratch';
import { writeTinyClip } from '../../infra/tiny-clip';

// ONNX Runtime's native code makes its arrays outside Jest's sandbox, and then checks their class inside it.
globalThis.Float32Array = runInThisContext('Float32Array');

const CLIP = 'Xenova/clip-vit-base-patch32';
const MINI_LM = 'Xenova/all-MiniLM-L6-v2';
const newFolder = useScratchFolders();
const quiet = () => {};
const cosine = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, i) => sum + value * b[i]!, 0);

let runtime = '';
const folders = (cache = newFolder()) => ({ runtime, cache });
beforeAll(async () => {
  runtime = await installNodePackages([TRANSFORMERS_PACKAGE], { optional: true }, quiet);
}, 600_000);

let clipStatus = 200;
let hubRequests = 0;
const hub = createServer((request, response) => {
  hubRequests++;
  if (request.url?.includes(CLIP)) response.writeHead(clipStatus).end('{"model_type":"clip"}');
  else response.writeHead(request.url?.includes(MINI_LM) ? 200 : 404).end('{"model_type":"bert"}');
});
function useTestHub(status: number) {
  process.env.HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  clipStatus = status;
  hubRequests = 0;
}
beforeAll(() => once(hub.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => hub.close().closeAllConnections());

test('a real sentence encoder puts like with like, whatever else is in the batch, and works offline', async () => {
  const texts = [
    'A man cooks pasta.',
    'Someone is making spaghetti in a kitchen.',
    'The train leaves. '.repeat(200),
    'A dog chases birds.',
  ];
  const embedder = await openLocalEmbedder(MINI_LM, folders(cacheFolder()));
  const [pasta, spaghetti, train, dog] = await embedder.embedTexts(texts);
  expect(cosine(pasta!, pasta!)).toBeCloseTo(1, 5);
  expect(cosine(pasta!, spaghetti!)).toBeGreaterThan(cosine(pasta!, train!) + 0.3);
  await expect(embedder.embedImage(Buffer.of())).rejects.toThrow('takes text only');

  useTestHub(500);
  expect(await (await openLocalEmbedder(MINI_LM, folders(cacheFolder()))).embedTexts([texts[0]!])).toEqual([pasta]);
  expect(await embedder.embedTexts([texts[3]!])).toEqual([dog]);
  expect(hubRequests).toBe(0);
});

test('a CLIP model in a folder puts frames and text in one space', async () => {
  const folder = newFolder();
  writeTinyClip(folder, runtime);
  expect(await chooseLocalEmbedder(folder, folders(), quiet)).toEqual({ id: folder, frames: true });

  const ffmpeg = await findProgram('ffmpeg', quiet);
  const jpeg = (colour: string) =>
    execFileSync(ffmpeg, ['-v', 'error', '-f', 'lavfi', '-i', `color=${colour}`, '-frames:v', '1', '-f', 'mjpeg', '-']);
  const embedder = await openLocalEmbedder(folder, folders());
  const frames = [await embedder.embedImage(jpeg('red')), await embedder.embedImage(jpeg('blue'))];
  const texts = await embedder.embedTexts(['red', 'blue', `${'red '.repeat(3)}${'blue '.repeat(50)}`]);
  const tenths = texts.map((text) => frames.map((frame) => Math.round(10 * cosine(text, frame))));
  // The long text is cut to three words and the closing token, which this model reads as a little green.
  expect(tenths).toEqual([
    [7, 0],
    [0, 7],
    [9, 0],
  ]);
});

describe('the choice of a model', () => {
  test('is CLIP by default, and needs no network the second time', async () => {
    const cache = folders();
    useTestHub(200);
    expect(await chooseLocalEmbedder(undefined, cache, quiet)).toEqual({ id: CLIP, frames: true });
    useTestHub(500);
    expect(await chooseLocalEmbedder(undefined, cache, quiet)).toEqual({ id: CLIP, frames: true });
    expect(hubRequests).toBe(0);
  });

  test('falls back with a notice when the hub refuses CLIP, and stays so', async () => {
    const cache = folders();
    for (const status of [403, 200]) {
      useTestHub(status);
      const notify = jest.fn();
      expect(await chooseLocalEmbedder(undefined, cache, notify)).toEqual({ id: MINI_LM, frames: false });
      expect(notify).toHaveBeenCalledWith(expect.stringContaining('text only'));
    }
    expect(hubRequests).toBe(0);
  });

  test('does not fall back in an outage, or from a model that the user named', async () => {
    useTestHub(503);
    await expect(chooseLocalEmbedder(undefined, folders(), quiet)).rejects.toThrow('Service unavailable');
    useTestHub(404);
    await expect(chooseLocalEmbedder(CLIP, folders(), quiet)).rejects.toThrow(InputError);
  });

  test('refuses a vision model of another kind', async () => {
    const folder = join(newFolder(), 'model');
    mkdirSync(folder);
    writeFileSync(join(folder, 'config.json'), '{"model_type":"siglip","vision_config":{}}');
    await expect(chooseLocalEmbedder(folder, folders(), quiet)).rejects.toThrow('is a siglip model');
  });
});
