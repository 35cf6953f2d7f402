import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { BUILT_BUNDLES, bundleHash } from '../../workers/workflow-bundle';
import { egoSchemaFlags } from '../support/egoschema';
import { CLI, useLab } from '../support/lab';
import { Trial, withTemporal, workflowIdOf } from './trial';

const ROOT = join(__dirname, '../..');

const lab = useLab();
beforeAll(() =>
  Runtime.install({ logger: new DefaultLogger('ERROR', () => {}), telemetryOptions: { logging: { filter: 'ERROR' } } }),
);

const builtBundle = () => ({ codePath: join(BUILT_BUNDLES, `${bundleHash([])}.js`) });
const historyOf = (client: Client, id: string, runId?: string) => client.workflow.getHandle(id, runId).fetchHistory();

test("a 180-caption question's history has at most 50 events and 100 kB, and both workflows replay", async () => {
  const data = process.env.VIDQA_DATA ? egoSchemaFlags(process.env.VIDQA_DATA) : lab.data(8, 180);
  const flags = [...data, '--limit', '8', ...lab.model('m'), '--set', 'background=none', '--name', 'sized', '--json'];
  expect((await lab.vidqa(['run', 'videoevent', ...flags])).code).toBe(0);
  const rows: { id: string }[] = (await lab.vidqa(['export', 'sized', '--json'])).json;

  await withTemporal(lab, async (client) => {
    const ids = rows.map(({ id }) => `sized/videoevent/${id}`);
    for (const id of ids) {
      const { status, historyLength, historySize } = await client.workflow.getHandle(id).describe();
      expect(status.name).toBe('COMPLETED');
      expect(historyLength).toBeLessThanOrEqual(50);
      expect(historySize).toBeLessThanOrEqual(100_000);
    }
    for (const id of ['sized', ids[0]!])
      await Worker.runReplayHistory({ workflowBundle: builtBundle() }, await historyOf(client, id), id);
  });
});

/** Its questions take a step that the first build's do not, and its runs continue as new after a few questions. */
function changedBuild() {
  const build = join(lab.folder, 'build');
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(build, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(build, 'node_modules'));
  const change = (name: string, from: RegExp, to: string) => {
    const file = join(build, 'dist/workflows', name);
    const code = readFileSync(file, 'utf8');
    expect(code).toMatch(from);
    writeFileSync(file, code.replace(from, to));
  };
  change('sample-workflow.js', /async function answer\(ref, .*\) \{/, '$& await (0, workflow_1.sleep)(1);');
  change('run-workflow.js', /(EVENTS_BEFORE_CONTINUING =) \d+/, '$1 40');
  const hash = require(join(build, 'dist/workers/workflow-bundle.js')).bundleHash([]);
  return { cli: join(build, 'dist/cli/main.js'), bundle: { codePath: join(lab.home, 'bundles', `${hash}.js`) } };
}

test('a killed run ends under a build with other workflow code, where it continues as new and replays', async () => {
  const trial = new Trial(lab, 48, 6);
  await trial.runCalmly();
  const { cli, bundle } = changedBuild();
  const { child, ended } = await trial.underWay('upgraded');
  child.kill('SIGKILL');
  await ended;
  const id = workflowIdOf((await lab.vidqa(['status', 'upgraded', '--json'])).json);

  await withTemporal(lab, async (client) => {
    const old = await client.workflow.getHandle(id).describe();
    lab.cli = cli;
    await trial.finish('upgraded').finally(() => Object.assign(lab, { cli: CLI }));
    expect((await client.workflow.getHandle(id, old.runId).describe()).status.name).toBe('TERMINATED');

    const last = await historyOf(client, id);
    const earlierRunId = last.events![0]!.workflowExecutionStartedEventAttributes!.continuedExecutionRunId!;
    const earlier = await historyOf(client, id, earlierRunId);
    expect(earlier.events!.at(-1)!.workflowExecutionContinuedAsNewEventAttributes).toBeTruthy();
    for (const history of [earlier, last]) await Worker.runReplayHistory({ workflowBundle: bundle }, history, id);

    const question = await historyOf(client, `${id}/videoevent/q47`);
    await expect(Worker.runReplayHistory({ workflowBundle: builtBundle() }, question)).rejects.toThrow(/determinis/i);
  });
});
