import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkLaunch } from '../../../../api/launch/launch';
import { waitUntil } from '../../../../infra/wait-until';
import { BatchClerk } from '../../../../lib/models/batch/batch-clerk';
import { draftBatch } from '../../../../lib/models/batch/draft-batch';
import { Ledger } from '../../../../lib/models/batch/ledger';
import { Tickets, ticketName } from '../../../../lib/models/batch/tickets';
import { Workplace } from '../../../../lib/models/fleet/workplace';
import { readJournal } from '../../../../lib/models/journal';
import { folderStore } from '../../../../lib/store/folder-store';
import { getRecords, putRecord } from '../../../../lib/store/records';
import { RunStore } from '../../../../lib/store/runs/run-store';
import { startScriptedServer } from '../../../support/scripted-server/start-scripted-server';

const closers: (() => unknown)[] = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});

/** A run with a ticket of three requests for each of two questions. */
async function office(script = {}, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'vidqa-clerk-'));
  const provider = await startScriptedServer(script);
  closers.push(() => rmSync(folder, { recursive: true, force: true }), provider.stop);
  const store = folderStore(folder);
  const run = new RunStore(store, 'run');
  await run.control.put({ epoch: 1, batch: ['scorer'], prices: { key: { input: 2, output: 2 } } } as any);
  const tickets = new Tickets(run, 'key');
  const steps: any[] = [0, 1].map((order) => ({
    ...{ run: 'run', variant: 'v', stage: 's', role: 'scorer', model: 'key', scope: `video ${order}`, order, round: 0 },
    ...{ template: 'Describe {what}.', values: {} },
    items: [0, 1, 2].map((item) => ({ values: { what: `thing ${order}-${item}` } })),
  }));
  for (const step of steps) await tickets.put(ticketName(step), { step, brought: {} });

  async function worker() {
    const workplace = new Workplace(store);
    await workplace.open();
    const endpoint: any = { name: 'm', key: 'key', identity: { id: 'm', temperature: 0 } };
    const server: any = { baseUrl: provider.url, maxTokensField: 'max_tokens', ...settings };
    const desk = { workplace, endpoint, server, ledger: new Ledger(store, 'key') };
    const clerk = new BatchClerk(desk);
    closers.push(() => Promise.all([clerk.close(), workplace.close()]));
    const gate = workplace.gate('run');
    await gate.refresh();
    async function until(isDone) {
      const round = (stop = new AbortController()) => gate.guard(stop, () => clerk.round(gate, stop.signal));
      expect(await waitUntil(() => round().then(isDone), 30_000)).toBe(true);
    }
    return { desk, gate, until };
  }
  const replies = async () =>
    (await Promise.all(steps.map((step) => readJournal(store, step)))).flatMap((journal) => [...journal.replies]);
  const answered = async () => (await replies()).length === 6;
  return { folder, provider, store, run, tickets, steps, worker, answered };
}

test('three workers submit each request once', async () => {
  const { provider, worker, answered } = await office();
  const workers = await Promise.all([worker(), worker(), worker()]);
  await Promise.all(workers.map(({ until }) => until(answered)));
  expect(await provider.stats()).toMatchObject({ batchesCreated: 1, served: 6 });
});

test('a batch that is collected twice is metered once', async () => {
  const { provider, store, run, worker, answered } = await office({ batch: { delayMs: 1e9 } });
  const { desk, until } = await worker();
  await until(() => desk.ledger.batches[0]?.id !== undefined);
  const [[tag, record]] = [...(await getRecords(store, 'batches/key'))] as any;
  await provider.configure({ batch: {} });
  // The worker dies before it deletes the batch's record and files.
  jest.spyOn(desk.ledger, 'remove').mockRejectedValueOnce(new Error('killed'));
  await expect(until(() => false)).rejects.toThrow('killed');
  expect([await answered(), (await getRecords(store, 'batches/key')).get(tag)]).toEqual([true, record]);

  const next = await worker();
  await next.until(() => next.desk.ledger.batches.length === 0);
  const { inputTokens, outputTokens } = await provider.stats();
  const meters = [...(await run.meters()).values()];
  expect(meters.flatMap(({ spending }) => spending)).toEqual([expect.objectContaining({ calls: 6, inputTokens })]);
  expect(meters[0]!.dollars).toBeCloseTo((inputTokens + outputTokens) / 1e6, 12);
});

test('a given token limit makes waves that are never refused', async () => {
  const { provider, worker, answered } = await office({ batch: { queuedTokenLimit: 15 } }, { batchTokens: 15 });
  await (await worker()).until(answered);
  expect(await provider.stats()).toMatchObject({ batchesCreated: 2, served: 6 });
});

test('a request that always meets a server error is given up', async () => {
  const { provider, tickets, steps, worker } = await office({ replies: [{ match: 'thing 1-1', status: 500 }] });
  const failure = async () => (await tickets.get(ticketName(steps[1])))?.failure;
  await (await worker()).until(async () => (await failure()) !== undefined);
  expect(await failure()).toEqual({ cause: 'server error', message: 'It failed in 4 batches: A scripted error.' });
  expect(await provider.stats()).toMatchObject({ batchesCreated: 5, served: 5, repeats: 0 });
});

test.each([
  [{ mode: 'empty account' }, /Add credit/],
  [{ models: ['another'] }, /Check the model's id/],
])('%j pauses the run, and leaves no batch out', async (script, reason) => {
  const { store, worker } = await office(script);
  await expect((await worker()).until(() => false)).rejects.toThrow(reason);
  expect(await getRecords(store, 'batches/key')).toEqual(new Map());
});

test('a run that is paused while its file is being made submits nothing', async () => {
  const { provider, run, worker } = await office();
  const { desk, until } = await worker();
  const { journals } = desk.workplace;
  const using = journals.using.bind(journals);
  jest.spyOn(journals, 'using').mockImplementation(async (step, work) => {
    await run.pause(1).put({ reason: 'By hand.' });
    return using(step, work);
  });
  await expect(until(() => false)).rejects.toThrow(/By hand|aborted/);
  expect((await provider.stats()).batchesCreated).toBe(0);
});

test('a batch that was recorded but never created is given up, and its requests go again', async () => {
  const { provider, store, steps, worker, answered } = await office();
  const parts = steps.map((step) => ({ ...step, ticket: ticketName(step), keys: [] }));
  await putRecord(store, 'batches/key/lost', { tag: 'lost', run: 'run', at: Date.now() - 61_000, tokens: 0, parts });
  await (await worker()).until(answered);
  expect((await provider.stats()).batchesCreated).toBe(1);
});

test.each([
  ['requests', 4],
  ['bytes', 1000],
])('a file stops at its limit of %s', async (measure, limit) => {
  const { folder, tickets, worker } = await office();
  const { desk, gate } = await worker();
  const room = { dollars: 1, tokens: 1e6, requests: 100, bytes: 1e6, [measure]: limit };
  const path = join(folder, 'input.jsonl');
  const { parts, size, fullOf } = await draftBatch(desk, gate, await tickets.names(), room, path);
  expect([fullOf, parts.map(({ isCut }) => isCut)]).toEqual([measure, [undefined, true]]);
  const text = readFileSync(path, 'utf8');
  expect(size).toMatchObject({ bytes: text.length, requests: text.split('\n').length - 1 });
  expect(size[measure]).toBeLessThanOrEqual(limit);
});

test('the local model takes no batches', () => {
  const launch: any = { endpoints: { scorer: { name: 'local' } }, conduct: { batch: ['scorer'] } };
  expect(() => checkLaunch(launch, undefined)).toThrow('--batch scorer: the local model has no Batch API');
});
