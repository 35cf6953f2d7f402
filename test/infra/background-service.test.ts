import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { runningService, type Service, startService } from '../../infra/background-service';
import { choosePorts } from '../../infra/ports';
import { identify } from '../../infra/process-identity';
import { readRecord, recordFile, writeRecord } from '../../infra/service-record';
import { stopServices } from '../../infra/stop-services';
import { kill, useScratchFolders } from './scratch';

const newHome = useScratchFolders();
const isReady = (log: string) => log.includes('ready');
const node = (script: string) => ({ program: process.execPath, args: ['-e', script], env: {} });

const worker = (script = ''): Service => ({
  name: 'worker',
  command: () => node(`${script}; setInterval(() => {}, 1000); console.log('ready')`),
  isReady,
});
const server = (usual = 0, script = ''): Service<'http'> => ({
  name: 'server',
  usualPorts: { http: usual },
  command: ({ http }) => node(`${script}; net.createServer().listen(${http}, '127.0.0.1', () => console.log('ready'))`),
  isReady,
});

test('two starts at once in one home give one process', async () => {
  const home = newHome();
  const [first, second] = await Promise.all([startService(home, server()), startService(home, server())]);
  expect(second).toEqual(first);
  expect(await stopServices(home)).toEqual(['server']);
  expect(identify(first.pid)).toBeUndefined();
  expect(await stopServices(home)).toEqual([]);
});

test('of two homes, one gets the usual port, and each keeps its own after a kill', async () => {
  const { http: usual } = await choosePorts({ http: 0 });
  const homes = [newHome(), newHome()];
  const before = await Promise.all(homes.map((home) => startService(home, server(usual))));
  expect(before.filter(({ ports }) => ports.http === usual)).toHaveLength(1);

  await Promise.all(before.map(({ pid }) => kill(pid)));
  expect(runningService(homes[0]!, server())).toBeUndefined();
  const after = await Promise.all(homes.map((home) => startService(home, server(usual))));
  expect(after.map(({ ports }) => ports)).toEqual(before.map(({ ports }) => ports));
});

test('moves when another program has taken its port', async () => {
  const home = newHome();
  const { ports } = await startService(home, server());
  await stopServices(home);
  const other = createServer().listen(ports.http, '127.0.0.1').unref();
  await once(other, 'listening');
  expect((await startService(home, server())).ports.http).not.toBe(ports.http);
  other.close();
});

test('leaves alone a process that has a recorded id, or that belongs to the original of a copied home', async () => {
  const [original, copy] = [newHome(), newHome()];
  const { pid } = await startService(original, worker());
  cpSync(original, copy, { recursive: true });
  expect(await stopServices(copy)).toEqual([]);

  writeRecord(copy, 'worker', { process: { pid, birth: 'long ago' }, ports: {}, ready: true });
  expect((await startService(copy, worker())).pid).not.toBe(pid);
  await stopServices(copy);
  expect(identify(pid)).toBeDefined();
});

test('replaces a process whose start was interrupted, and gets past a damaged record', async () => {
  const home = newHome();
  const first = await startService(home, worker());
  writeRecord(home, 'worker', { ...readRecord(home, 'worker')!, ready: false });
  const second = await startService(home, worker());
  expect(identify(first.pid)).toBeUndefined();

  await kill(second.pid);
  writeFileSync(recordFile(home, 'worker'), '');
  expect(identify((await startService(home, worker())).pid)).toBeDefined();
});

test('a failed start shows the end of the log', () =>
  expect(startService(newHome(), worker("console.error('no licence'); process.exit(1)"))).rejects.toThrow(
    /worker did not start.*worker\.log.*no licence/s,
  ));

test('workers have ended before servers are told to', async () => {
  const home = newHome();
  const order = join(home, 'order');
  const sayOnStop = (word: string, delay: number) =>
    `process.on('SIGTERM', () => setTimeout(() => process.exit(fs.appendFileSync(${JSON.stringify(order)}, '${word} ')), ${delay}))`;
  await startService(home, server(0, sayOnStop('server', 0)));
  await startService(home, worker(sayOnStop('worker', 300)));
  expect(await stopServices(home)).toEqual(['worker', 'server']);
  expect(readFileSync(order, 'utf8')).toBe('worker server ');
});
