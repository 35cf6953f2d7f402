import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { writeGguf } from '../../../infra/local-model/convert/write-gguf';
import { ggufFromDisk, ggufFromHub } from '../../../infra/local-model/gguf-model';
import { partsOf, projectorOf } from '../../../infra/local-model/gguf-names';
import { InputError } from '../../../lib/core/input-error';
import { useScratchFolders } from '../scratch';

const newFolder = useScratchFolders();
const quiet = () => {};

// The hub's routes and fields, as huggingface.co answers them for a repository with files in Git LFS.
let files: Record<string, string | Buffer> = {};
let requests: string[] = [];
const hub = createServer(({ url = '' }, response) => {
  requests.push(url);
  const tree = Object.entries(files).map(([path, content]) => ({
    ...{ type: 'file', path, size: content.length },
    ...(path.endsWith('.gguf') && { lfs: { oid: createHash('sha256').update(content).digest('hex') } }),
  }));
  const body =
    {
      '/api/models/maker/m-GGUF': JSON.stringify({ sha: 'c0ffee', gated: false }),
      '/api/models/maker/gated': JSON.stringify({ sha: 'c0ffee', gated: 'manual' }),
      '/api/models/maker/m-GGUF/tree/c0ffee?recursive=true': JSON.stringify([
        { type: 'directory', path: 'Q8_0' },
        ...tree,
      ]),
    }[url] ?? files[url.replace('/maker/m-GGUF/resolve/c0ffee/', '')];
  response.writeHead(body === undefined ? 401 : 200).end(body);
});
beforeAll(() => once(hub.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => hub.close().closeAllConnections());
beforeEach(() => {
  process.env.HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  process.env.VIDQA_CACHE = newFolder();
  requests = [];
});

const named = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, `the bytes of ${path}`]));
const REPOSITORY = named(
  ...['README.md', 'm-Q4_K_M.gguf', 'm-F16.gguf', 'm-BF16.gguf', 'mmproj-F32.gguf', 'mmproj-F16.gguf'],
  ...['Q8_0/m-Q8_0-00001-of-00002.gguf', 'Q8_0/m-Q8_0-00002-of-00002.gguf'],
);

async function writeModel(file: string, template: string | null = 'a template') {
  await writeGguf(
    file,
    { 'general.architecture': 'llama', ...(template && { 'tokenizer.chat_template': template }) },
    [],
  );
  return file;
}

test.each([
  ['gemma-3-4b-it-Q4_K_M.gguf', ['mmproj-model-f16.gguf'], 'mmproj-model-f16.gguf'],
  [
    'Qwen3-VL-8B-UD-Q4_K_XL.gguf',
    ['Qwen3-VL-8B-IQ4_XS.gguf', 'mmproj-BF16.gguf', 'mmproj-F16.gguf'],
    'mmproj-F16.gguf',
  ],
  ['a-7B.Q8_0.gguf', ['b-7B.Q8_0.gguf', 'b-7B.mmproj-f16.gguf', 'a-7B.mmproj-Q8_0.gguf'], 'a-7B.mmproj-Q8_0.gguf'],
  ['a-7B-Q8_0.gguf', ['mmproj-a-2B-f16.gguf'], undefined],
  ['model.gguf', ['mmproj.gguf'], 'mmproj.gguf'],
  ['a-7B-Q8_0.gguf', ['b-7B-Q8_0.gguf', 'mmproj-F16.gguf'], undefined],
  ['a-7B-Q8_0.gguf', ['mmproj-b-f16.gguf', 'mmproj-c-f16.gguf'], undefined],
  ['ggml-model-Q4_K_M.gguf', ['other-Q4_K_M.gguf', 'mmproj-F16.gguf'], undefined],
  [
    'gemma-4-E4B-it-Q4_K_M.gguf',
    ['mtp-gemma-4-E4B-it.gguf', 'imatrix_unsloth.gguf', 'mmproj-F16.gguf'],
    'mmproj-F16.gguf',
  ],
  ['gemma-3-4b-it-qat-Q4_0.gguf', ['mmproj-model-f16-4B.gguf'], 'mmproj-model-f16-4B.gguf'],
  ['moondream2-text-model-f16.gguf', ['moondream2-mmproj-f16.gguf'], 'moondream2-mmproj-f16.gguf'],
  ['p-3-int4.gguf', ['p-3-f16.gguf', 'p-3-mmproj-f16.gguf'], 'p-3-mmproj-f16.gguf'],
])('the projector of %s beside %j is %s', (model, others, projector) => {
  expect(projectorOf(model, [model, ...others])).toBe(projector);
});

test('any part of a model names all its parts', () => {
  expect(partsOf('x/m-00002-of-00002.gguf')).toEqual(['x/m-00001-of-00002.gguf', 'x/m-00002-of-00002.gguf']);
});

test('a repository gives Q4_K_M and its projector, downloads only when fetched, and then needs no network', async () => {
  files = REPOSITORY;
  const model = await ggufFromHub('maker/m-GGUF', true, quiet);
  expect(model).toMatchObject({ id: 'm-Q4_K_M', takesPictures: true });
  expect(requests.filter((url) => url.includes('resolve'))).toEqual([]);
  const fetched = await model.fetch(quiet);
  expect(readFileSync(fetched.text, 'utf8')).toBe('the bytes of m-Q4_K_M.gguf');
  expect(readFileSync(fetched.vision!, 'utf8')).toBe('the bytes of mmproj-F16.gguf');

  requests = [];
  const again = await ggufFromHub('maker/m-GGUF', true, quiet);
  expect([again.revision, await again.fetch(quiet), requests]).toEqual([model.revision, fetched, []]);
});

test('a quantization is named in any case, and a model in parts comes whole', async () => {
  files = REPOSITORY;
  expect((await ggufFromHub('maker/m-GGUF:f16', false, quiet)).id).toBe('m-F16');
  const { text } = await (await ggufFromHub('maker/m-GGUF:Q8_0', false, quiet)).fetch(quiet);
  expect(partsOf(text).map(existsSync)).toEqual([true, true]);
  files = named('only-Q5_0.gguf');
  expect(await ggufFromHub('maker/m-GGUF', false, quiet)).toMatchObject({ id: 'only-Q5_0', takesPictures: false });
});

test.each([
  ['maker/m-GGUF:Q2_K', REPOSITORY, /no model in Q2_K.*m-Q4_K_M, m-F16/],
  ['maker/m-GGUF', named('a-Q4_K_M.gguf', 'b-Q4_K_M.gguf'), /several models/],
  ['maker/m-GGUF', named('model.safetensors'), /no GGUF model/],
  ['maker/m-GGUF', named('m-Q4_K_M-00001-of-00002.gguf'), /lacks m-Q4_K_M-00002/],
  ['maker/private', {}, /cannot be read.*401.*login/],
  ['maker/gated', {}, /needs a login.*local:FILE/],
  ['../m', {}, /names no model/],
])('%s is refused with its remedy', async (name, listed, message) => {
  files = listed;
  const refusal = ggufFromHub(name, false, quiet);
  await expect(refusal).rejects.toThrow(InputError);
  await expect(refusal).rejects.toThrow(message);
});

test('a file is known by its bytes: like the same file on the hub, and unlike another of its name', async () => {
  const file = await writeModel(join(newFolder(), 'm-Q4_K_M.gguf'));
  const { id, revision, takesPictures } = await ggufFromDisk(file, false, quiet);
  expect(takesPictures).toBe(false);
  files = { 'm-Q4_K_M.gguf': readFileSync(file) };
  expect(await ggufFromHub('maker/m-GGUF', false, quiet)).toMatchObject({ id, revision });
  await writeModel(join(dirname(file), 'mmproj-F16.gguf'));
  expect((await ggufFromDisk(file, false, quiet)).revision).toBe(revision);
  expect((await ggufFromDisk(file, true, quiet)).revision).not.toBe(revision);
  await writeModel(file, 'the template of a tuned model');
  expect((await ggufFromDisk(file, false, quiet)).revision).not.toBe(revision);
});

test('a file that is no chat model is refused', async () => {
  const folder = newFolder();
  const refused = (name: string) => expect(ggufFromDisk(join(folder, name), false, quiet)).rejects;
  await refused('absent.gguf').toThrow('There is no model file');
  writeFileSync(join(folder, 'page.gguf'), '<html>Log in to download this file.</html>');
  await refused('page.gguf').toThrow('is not a GGUF model');
  await writeModel(join(folder, 'base.gguf'), null);
  await refused('base.gguf').toThrow('has no chat template');
  await writeModel(join(folder, 'mmproj-F16.gguf'));
  await refused('mmproj-F16.gguf').toThrow('is a vision projector');
});
