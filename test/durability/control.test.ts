import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { useLab } from '../support/lab';
import { useSlowStore } from '../support/slow-store';
import { CONCURRENCY, CRAWL_MS, openQuestions, Trial, withTemporal, workflowIdOf } from './trial';

/** What the crawling run asks for in five seconds. */
const A_FEW_SECONDS_OF_CALLS = (CONCURRENCY * 5000) / CRAWL_MS;

const lab = useLab();
const trial = new Trial(lab, 12, 30, useSlowStore(lab));
beforeAll(() => trial.runCalmly());

const status = async (name: string) => (await lab.vidqa(['status', name, '--json'])).json;
const requests = async () => (await lab.server.stats()).requests;
const expectEachBoughtOnce = async () => expect(await lab.served()).toBe(trial.calls);

test.each([
  ['pause', 'paused', /vidqa pause/],
  ['cancel', 'cancelled', /vidqa cancel/],
  ['SIGINT', 'paused', /interrupted/],
])('%s stops the spending with exit code 4, and resume buys nothing twice', async (how, state, reason) => {
  const { child, ended } = await trial.underWay(how);
  if (how === 'SIGINT') child.kill(how);
  else expect((await lab.vidqa([how, how, '--json'])).json.state).toBe(state);
  const before = await requests();

  const { code, json, stderr } = await ended;
  expect([code, json.state]).toEqual([4, state]);
  expect(json.reason).toMatch(reason);
  expect(stderr).toContain(`vidqa resume ${how}`);
  expect(await requests()).toBeLessThanOrEqual(before + A_FEW_SECONDS_OF_CALLS);
  if (how === 'cancel') await lab.until('the workflows to end', async () => (await openQuestions(lab, how)) === 0);

  await trial.finish(how, ['resume', how, '--json']);
  await expectEachBoughtOnce();
});

test('pause and resume buy nothing twice on a slow store', async () => {
  trial.keepOnSlowStore('far');
  const { ended } = await trial.underWay('far');
  expect((await lab.vidqa(['pause', 'far', '--json'])).json.state).toBe('paused');
  expect((await ended).code).toBe(4);
  expect(await lab.served()).toBeLessThan(trial.calls);

  await trial.finish('far', ['resume', 'far', '--json']);
  await expectEachBoughtOnce();
});

test('a detached run goes on after its command, and its pause outlasts "vidqa down"', async () => {
  const { code, json } = await (await trial.underWay('detached', '--detach')).ended;
  expect([code, json.state]).toEqual([0, 'running']);
  await lab.untilServed((await lab.served()) + 1);

  await lab.vidqa(['pause', 'detached']);
  const before = await requests();
  expect((await lab.vidqa(['down', '--json'])).json.stopped).toContain('temporal');
  const atRest = await requests();
  expect(atRest).toBeLessThanOrEqual(before + A_FEW_SECONDS_OF_CALLS);

  const worker = lab.start(['worker', '--store', trial.store('detached'), ...lab.model('scripted')]);
  await lab.until('the worker', () => worker.output().includes('Serving'));
  await sleep(1000);
  expect(await status('detached')).toMatchObject({ state: 'paused', reason: expect.stringMatching(/vidqa pause/) });
  expect(await requests()).toBe(atRest);

  await lab.script({ latencyMs: null });
  expect((await lab.vidqa(['resume', 'detached', '--detach'])).code).toBe(0);
  await lab.until('the end', async () => (await status('detached')).state === 'completed');
  await trial.finish('detached');
  await expectEachBoughtOnce();
});

test('a command that was suspended until other workers gave its run up goes on by itself', async () => {
  const worker = lab.start(['worker', '--store', trial.store('asleep'), ...lab.model('scripted')]);
  await lab.until('the worker', () => worker.output().includes('Serving'));
  const { child, ended } = await trial.underWay('asleep');
  child.kill('SIGSTOP');
  const id = workflowIdOf(await status('asleep'));
  const memo = () => withTemporal(lab, async (client) => (await client.workflow.getHandle(id).describe()).memo);
  await lab.until('the run to be given up', async () => Boolean((await memo())?.paused));
  await lab.script({ latencyMs: null });
  child.kill('SIGCONT');
  await trial.expectCalmEnd('asleep', await ended);
});

test('commands started at once in a new home all work, and two of one run share its calls', async () => {
  const env = { VIDQA_HOME: join(lab.folder, 'new-home') };
  const ends = await Promise.all(['one', 'one', 'two'].map((name) => lab.vidqa(trial.command(name), env)));
  const usual = lab.env;
  lab.env = { ...usual, ...env };
  for (const ended of ends) await trial.expectCalmEnd(ended.json.name, ended);
  lab.env = usual;
  expect(await lab.served()).toBe(2 * trial.calls);
});
