import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { identify } from '../../infra/process-identity';
import { runningTemporal, startTemporal } from '../../infra/temporal-server';
import { expectPrivate } from './expect-private';
import { kill, useScratchFolders } from './scratch';

const newHome = useScratchFolders();
const quiet = () => {};

beforeEach(() => {
  process.env.VIDQA_TEMPORAL_PORT = '0';
});

async function withClient<T>(address: string, use: (client: Client) => Promise<T>) {
  const connection = await Connection.connect({ address });
  return use(new Client({ connection })).finally(() => connection.close());
}

test('serves privately, keeps its workflows through a kill, and starts afresh without its database', async () => {
  process.env.OPENAI_API_KEY = 'canary-key';
  const home = newHome();
  expect(await runningTemporal(home)).toBeUndefined();
  const first = await startTemporal(home, quiet);
  expect(await runningTemporal(home)).toEqual(first);
  expect(await startTemporal(home, quiet)).toEqual(first);
  expect((await fetch(first.uiUrl)).ok).toBe(true);
  expectPrivate(first.pid, 'canary-key');
  expect(statSync(join(home, 'temporal')).mode & 0o077).toBe(0);

  await withClient(first.address, async (client) => {
    const { config } = await client.workflowService.describeNamespace({ namespace: 'default' });
    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 24 * 3600);
    const searchAttributes = { VidqaRun: ['a'], VidqaState: ['b'], VidqaVariant: ['c'] };
    await client.workflow.start('any', { workflowId: 'kept', taskQueue: 'none', searchAttributes });
  });
  const describeKept = (address: string) =>
    withClient(address, (client) => client.workflow.getHandle('kept').describe());

  await kill(first.pid);
  const second = await startTemporal(home, quiet);
  expect(second.address).toBe(first.address);
  expect((await describeKept(second.address)).status.name).toBe('RUNNING');

  rmSync(join(home, 'temporal', 'temporal.db'));
  const third = await startTemporal(home, quiet);
  expect(identify(second.pid)).toBeUndefined();
  await expect(describeKept(third.address)).rejects.toThrow('not found');
});

test('sets a damaged database aside, and says so', async () => {
  const folder = join(newHome(), 'temporal');
  mkdirSync(folder);
  writeFileSync(join(folder, 'temporal.db'), 'junk'.repeat(2000));
  const notify = jest.fn();
  await startTemporal(join(folder, '..'), notify);
  const kept = join(folder, readdirSync(folder).find((name) => /damaged-\d+$/.test(name))!);
  expect(readFileSync(kept, 'utf8')).toBe('junk'.repeat(2000));
  expect(notify).toHaveBeenCalledWith(expect.stringContaining(kept));
});

test('refuses a port setting that is no port', async () => {
  process.env.VIDQA_TEMPORAL_PORT = 'localhost:7233';
  await expect(startTemporal(newHome(), quiet)).rejects.toThrow('VIDQA_TEMPORAL_PORT');
});
