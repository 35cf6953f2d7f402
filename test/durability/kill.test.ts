import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runningTemporal } from '../../infra/temporal-server';
import { useLab } from '../support/lab';
import { useSlowStore } from '../support/slow-store';
import { CONCURRENCY, openQuestions, Trial } from './trial';

const LATENCY_MS = 100;
const IN_FLIGHT_AND_A_SECOND = CONCURRENCY * (1 + 1000 / LATENCY_MS);

const lab = useLab();
const trial = new Trial(lab, 3, 180, useSlowStore(lab));
beforeAll(() => trial.runCalmly());

/** In the middle of the first question's calls, so that only the reply cache's regular writes can have kept them. */
async function killMidway(name: string) {
  await lab.script({ latencyMs: LATENCY_MS });
  const { child, ended } = lab.start(trial.command(name));
  await lab.untilServed(2 * IN_FLIGHT_AND_A_SECOND);
  child.kill('SIGKILL');
  await ended;
}

async function expectLittleBoughtTwice() {
  const { distinct, repeats } = await lab.server.stats();
  expect(distinct).toBe(trial.calls);
  expect(repeats).toBeLessThanOrEqual(IN_FLIGHT_AND_A_SECOND);
}

test("a killed run is paused, another command's workers spend nothing on it, and its own command ends it", async () => {
  await killMidway('killed');
  const paused = { state: 'paused', reason: 'The command that was running it has ended.' };
  expect((await lab.vidqa(['status', 'killed', '--json'])).json).toMatchObject(paused);

  const { requests } = await lab.server.stats();
  const worker = lab.start(['worker', '--store', trial.store('killed'), ...lab.model('scripted')]);
  await lab.until('the worker', () => worker.output().includes('Serving'));
  await lab.until('the worker to turn the run down', async () => (await openQuestions(lab, 'killed')) === 0);
  expect((await lab.server.stats()).requests).toBe(requests);
  worker.child.kill('SIGINT');
  await worker.ended;

  await trial.finish('killed');
  await expectLittleBoughtTwice();
});

test("the same command ends a killed run after Temporal's database is deleted", async () => {
  await killMidway('forgotten');
  process.kill((await runningTemporal(lab.home))!.pid, 'SIGKILL');
  rmSync(join(lab.home, 'temporal'), { recursive: true });
  await trial.finish('forgotten');
  await expectLittleBoughtTwice();
});

test('the same command ends a killed run on a slow store', async () => {
  trial.keepOnSlowStore('far');
  await killMidway('far');
  await trial.finish('far');
  await expectLittleBoughtTwice();
});

test("a new run under a killed and deleted run's name takes over none of its work", async () => {
  await killMidway('reused');
  await trial.deleteRun('reused');
  await lab.script({ latencyMs: null });
  const rowsOf = async (name: string) => {
    expect((await lab.vidqa(trial.command(name, '--set', 'stride=3'))).code).toBe(0);
    return (await lab.vidqa(['export', name, '--json'])).json;
  };
  expect(await rowsOf('reused')).toEqual(await rowsOf('fresh'));
});
