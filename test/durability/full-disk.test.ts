import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useLab } from '../support/lab';
import { Trial } from './trial';

const MEGABYTES = 48;

const lab = useLab();
const trial = new Trial(lab, 12, 30);
const disk = trial.store('small');
mkdirSync(disk, { recursive: true });
const mount = () => spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${MEGABYTES}m`, 'tmpfs', disk]).status === 0;
const unmount = () => execFileSync('umount', ['--lazy', disk]);

const mayMount = mount() && Boolean(unmount());
if (!mayMount) process.stderr.write('Skipped, because this user may not mount a tmpfs: a full disk\n');

(mayMount ? describe : describe.skip)('a full disk', () => {
  const ballast = join(disk, 'ballast');
  const fill = () => expect(() => writeFileSync(ballast, Buffer.alloc(MEGABYTES << 20))).toThrow(/ENOSPC/);
  beforeAll(() => trial.runCalmly());
  beforeEach(() => expect(mount()).toBe(true));
  afterEach(async () => {
    if (lab.env.VIDQA_HOME) await lab.vidqa(['down']);
    lab.env = {};
    unmount();
  });

  test.each([
    ['the store', {}],
    ['the store and Temporal', { VIDQA_HOME: join(disk, 'home') }],
  ])('under %s pauses the run, which ends once there is room', async (_, env) => {
    lab.env = env;
    const { ended } = await trial.underWay('small');
    fill();
    const { code, json } = await ended;
    expect([code, json.reason]).toEqual([4, expect.stringMatching(/is full\. Free some space, then resume/)]);

    rmSync(ballast);
    fill();
    const { requests } = await lab.server.stats();
    const refused = await lab.vidqa(['resume', 'small']);
    expect(refused.code).not.toBe(0);
    expect(refused.stderr).toMatch(/is full|no space left/);
    expect((await lab.server.stats()).requests).toBe(requests);

    rmSync(ballast);
    await trial.finish('small', ['resume', 'small', '--json']);
    if (!('VIDQA_HOME' in env)) expect(await lab.served()).toBe(trial.calls);
  });

  test('pauses a run that has no step under way', async () => {
    const config = lab.writeConfig({ models: { far: { baseUrl: lab.server.url, dedicated: true } } }, 'far.yaml');
    const flags = [...lab.data(1).slice(0, 2), '--model', 'far', '--config', config, '--store', disk, '--json'];
    const { ended, output } = lab.start(['run', 'blind', ...flags]);
    await lab.until('the run to wait', () => output().includes('no worker on queue'));
    fill();
    expect((await ended).json).toMatchObject({ state: 'paused', reason: expect.stringMatching(/is full/) });
  });
});
