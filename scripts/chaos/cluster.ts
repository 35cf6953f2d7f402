import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningTemporal, type TemporalServer } from '../../infra/temporal-server';
import type { Ended, Lab } from '../../test/support/lab';
import { type SeaweedFs, startSeaweedFs } from '../../test/support/seaweedfs';
import { KeptAlive } from './kept-alive';
import type { Victim } from './schedule';

const WORKERS = 3;
const LONGEST_ABSENCE_MS = 2000;
const RECOVERY_MS = 300_000;

/** A run's command, three workers with homes of their own, Temporal and S3. Whatever is killed comes back. */
export class Cluster {
  private readonly workers: KeptAlive[] = [];
  private cli: KeptAlive | undefined;
  private s3: SeaweedFs | undefined;
  private temporal: TemporalServer | undefined;

  constructor(
    private readonly lab: Lab,
    private readonly onExit: (who: string, ended: Ended) => void,
  ) {}

  get finished(): Ended | undefined {
    return this.cli?.finished;
  }

  async start(run: string[]): Promise<void> {
    const { lab, workers, onExit } = this;
    const [{ bucket }] = await Promise.all([this.startS3(), this.startTemporal()]);
    const store = ['--store', `s3://${bucket}/store`];
    for (let index = 0; index < WORKERS; index++) {
      const env = () => ({ VIDQA_HOME: join(lab.folder, `worker-${index}`), TEMPORAL_ADDRESS: this.temporal?.address });
      const start = () => lab.start(['worker', ...store], env());
      workers.push(new KeptAlive(start, /Serving/, (ended) => onExit('worker', ended)));
    }
    await lab.until('the workers', () => workers.every(({ isAtWork }) => isAtWork), RECOVERY_MS);
    const start = () => lab.start([...run, ...store]);
    this.cli = new KeptAlive(start, /\/workflows\//, (ended) => onExit('cli', ended));
  }

  /** Waits until the victim is at work, and calls `lastLook` just before the kill. Nothing is killed after the run. */
  async kill(victim: Victim, draw: number, lastLook: () => Promise<void>): Promise<void> {
    const command = victim === 'worker' ? this.workers[Math.floor(draw * WORKERS)] : this.cli;
    const isCommand = victim === 'worker' || victim === 'cli';
    if (isCommand) await this.lab.until(victim, () => Boolean(this.finished || command?.isAtWork), RECOVERY_MS);
    if (this.finished) return;
    await lastLook();
    if (isCommand) return command?.kill();

    if (victim === 's3') await this.s3?.stop();
    else process.kill((this.temporal as TemporalServer).pid, 'SIGKILL');
    await sleep(100 + draw * LONGEST_ABSENCE_MS);
    await (victim === 's3' ? this.startS3() : this.startTemporal());
  }

  async stop(): Promise<void> {
    await Promise.all([...this.workers, this.cli].map((command) => command?.stop()));
    await this.s3?.stop();
  }

  private async startS3(): Promise<SeaweedFs> {
    this.s3 = await startSeaweedFs(join(this.lab.folder, 's3'), this.s3?.ports);
    this.lab.env = this.s3.env;
    return this.s3;
  }

  private async startTemporal(): Promise<void> {
    const { stderr } = await this.lab.vidqa(['up']);
    this.temporal = await runningTemporal(this.lab.home);
    if (!this.temporal) throw new Error(stderr);
  }
}
