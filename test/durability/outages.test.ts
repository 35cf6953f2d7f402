import { setTimeout as sleep } from 'node:timers/promises';
import { runningTemporal } from '../../infra/temporal-server';
import { type Started, useLab } from '../support/lab';
import { useSlowStore } from '../support/slow-store';
import { blind, videoevent } from './runs';

const lab = useLab();
const s3 = useSlowStore(lab);

// Only a worker that asks for this model serves it, so a run that ends shows that the worker works.
beforeAll(() => lab.writeConfig({ models: { gpu: { baseUrl: lab.server.url, dedicated: true } } }));

async function expectToServe(worker: Started, name: string, store: string[]) {
  await lab.untilPrinted(worker, /Serving/);
  const run = lab.start([...blind(lab, name, 3), '--model', 'gpu', ...store]);
  expect((await lab.untilEnded(run)).code).toBe(0);
  expect(await lab.served()).toBe(3);
}

test('a worker that starts while Temporal is down says so, waits, and then serves', async () => {
  const temporal = await lab.up();
  await lab.vidqa(['down']);
  const store = ['--store', 'shared-store'];
  const worker = lab.start(['worker', '--queue', 'gpu', ...store], lab.machine('early', temporal));
  await lab.untilPrinted(worker, /Waiting for Temporal/);
  expect(worker.output()).not.toContain('Serving');

  expect(await lab.up()).toBe(temporal);
  await expectToServe(worker, 'no-temporal', store);
});

test('a worker that starts while S3 is down says so, waits, and then serves', async () => {
  const proxy = await s3.addProxy();
  await proxy.stop();
  const store = ['--store', s3.location('no-store')];
  const env = { ...lab.machine('earlier', await lab.up()), ...proxy.env };
  const worker = lab.start(['worker', '--queue', 'gpu', ...store], env);
  await lab.untilPrinted(worker, /Waiting for the store/);
  expect(worker.output()).not.toContain('Serving');

  await proxy.start();
  await expectToServe(worker, 'no-store', store);
});

test('a run ends although Temporal dies while it starts', async () => {
  await lab.up();
  const { pid } = (await runningTemporal(lab.home))!;
  const proxy = await s3.addProxy();
  // A launch writes its control record between connecting to Temporal and starting the workflow.
  proxy.onRequest = (kind) => {
    if (kind !== 'PUT runs/control') return;
    proxy.onRequest = undefined;
    process.kill(pid, 'SIGKILL');
  };
  const flags = [...lab.model('m'), '--store', s3.location('early-death')];
  const { code, stderr } = await lab.untilEnded(
    lab.start([...blind(lab, 'early-death', 3), ...flags], proxy.env),
    90_000,
  );

  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Error') });
  expect((await runningTemporal(lab.home))?.pid).not.toBe(pid);
  expect(await lab.server.stats()).toMatchObject({ served: 3, repeats: 0 });
});

test('"vidqa down" pauses a foreground run, and Temporal stays down', async () => {
  await lab.script({ latencyMs: 500 });
  const run = lab.start([...videoevent(lab, 'downed', 4, 180), ...lab.model('m'), '--concurrency', '2']);
  await lab.untilServed(2);
  expect((await lab.vidqa(['down', '--json'])).json.stopped).toContain('temporal');
  await lab.until('the run to end', async () => {
    expect(await runningTemporal(lab.home)).toBeUndefined();
    return run.child.exitCode !== null;
  });

  const { code, json } = await run.ended;
  expect([code, json.state, json.reason]).toEqual([4, 'paused', expect.stringMatching(/vidqa down/)]);
  await sleep(1000);
  expect((await lab.vidqa(['status', 'downed', '--json'])).json).toMatchObject({
    state: 'paused',
    reason: json.reason,
  });
  expect(await runningTemporal(lab.home)).toBeUndefined();

  await lab.script({ latencyMs: null });
  expect((await lab.untilEnded(lab.start(['resume', 'downed', '--concurrency', '64']))).code).toBe(0);
  expect(await lab.server.stats()).toMatchObject({ served: 4 * 181, repeats: 0 });
});
