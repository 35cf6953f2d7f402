import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { download } from '../../infra/download';
import { waitUntil } from '../../infra/wait-until';
import { useScratchFolders } from './scratch';

const newFolder = useScratchFolders();
const content = randomBytes(5000);
const sha256 = createHash('sha256').update(content).digest('hex');
let file: string;
let starts: number[];

const server = createServer(async (request, response) => {
  const start = request.url === '/no-ranges' ? 0 : Number(/\d+/.exec(request.headers.range ?? '0'));
  starts.push(start);
  if (request.url === '/refused') return response.writeHead(403).end();
  response.writeHead(start ? 206 : 200, { 'content-length': content.length - start });
  if (request.url !== '/cut') return response.end(content.subarray(start));
  response.write(content.subarray(0, 2000));
  await waitUntil(() => statSync(`${file}.partial`).size === 2000, 30_000);
  return response.destroy();
});
const get = (path: string) =>
  download(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`, sha256, file, () => {});

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  file = join(newFolder(), 'weights');
  starts = [];
});

test('goes on from where a download was cut, and fetches a whole file only once', async () => {
  await expect(get('/cut')).rejects.toThrow('Run the command again');
  expect(existsSync(file)).toBe(false);
  await get('/');
  await get('/');
  expect(starts).toEqual([0, 2000]);
  expect(readFileSync(file).equals(content)).toBe(true);
});

test('starts over when the server ignores ranges', async () => {
  writeFileSync(`${file}.partial`, content.subarray(0, 100));
  await get('/no-ranges');
  expect(readFileSync(file).equals(content)).toBe(true);
});

test('deletes a download with the wrong checksum', async () => {
  writeFileSync(`${file}.partial`, 'something else');
  await expect(get('/')).rejects.toThrow('wrong checksum');
  expect(readdirSync(dirname(file))).toEqual([]);
});

test('names the address and the status of a refusal', () =>
  expect(get('/refused')).rejects.toThrow('/refused: HTTP 403'));
