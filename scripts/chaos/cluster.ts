import { setTimeout as sleep } from 'node:timers/promises';
import { runningTemporal } from '../../infra/temporal-server';
import type { Ended, Lab } from '../../test/support/lab';
import { skewedClock } from '../../test/support/skewed-clock';
import { SlowStore } from '../../test/support/slow-store';
import { KeptAlive } from './kept-alive';
import type { Victim } from './schedule';

const WORKERS = 3;
const LONGEST_ABSENCE_MS = 2000;
const RECOVERY_MS = 300_000;

export interface Conditions {
  /** What each request to the store takes. */
  storeMs: number;
  /** How far the first worker's clock is ahead. */
  skewSeconds: number;
}

/** A run's command, three workers with homes of their own, Temporal and S3. Whatever is killed comes back. */
export class Cluster {
  /** Since when S3 has been away, by `performance.now()`. */
  storeDownSince: number | undefined;
  private readonly workers: KeptAlive[] = [];
  private cli: KeptAlive | undefined;
  private readonly s3: SlowStore;
  /** The servers that are on their way back. One that fails to start stays here, and fails whoever waits for it. */
  private readonly returning = new Map<Victim, Promise<void>>();

  constructor(
    private readonly lab: Lab,
    private readonly conditions: Conditions,
    private readonly onExit: (who: string, ended: Ended) => void,
  ) {
    this.s3 = new SlowStore(lab, conditions.storeMs);
  }

  get finished(): Ended | undefined {
    return this.cli?.finished;
  }

  /** Both servers answer, and every command is at work. */
  get isWhole(): boolean {
    return this.returning.size === 0 && [...this.workers, this.cli].every((command) => command?.isAtWork);
  }

  async start(run: string[]): Promise<void> {
    const { lab, workers, onExit } = this;
    const [temporal] = await Promise.all([lab.up(), this.s3.open()]);
    const store = ['--store', this.s3.location('store')];
    for (let index = 0; index < WORKERS; index++) {
      const clock = index === 0 && skewedClock(lab, 1000 * this.conditions.skewSeconds);
      const start = () => lab.start(['worker', ...store], { ...lab.machine(`worker-${index}`, temporal), ...clock });
      workers.push(new KeptAlive(start, /Serving/, (ended) => onExit('worker', ended)));
    }
    await lab.until('the workers', () => workers.every(({ isAtWork }) => isAtWork), RECOVERY_MS);
    const start = () => lab.start([...run, ...store]);
    this.cli = new KeptAlive(start, /\/workflows\//, (ended) => onExit('cli', ended));
  }

  /** Whether a kill now would meet this victim at work. */
  isAtWork(victim: Victim): boolean {
    if (victim === 'worker') return this.workers.some(({ isAtWork }) => isAtWork);
    return victim === 'cli' ? Boolean(this.cli?.isAtWork) : !this.returning.has(victim);
  }

  /** Kills a victim that is at work. It comes back in the background, so others can die while it is away. */
  kill(victim: Victim, draw: number): void {
    if (victim === 'cli' || victim === 'worker') {
      const commands = victim === 'cli' ? [this.cli] : this.workers.filter(({ isAtWork }) => isAtWork);
      commands[Math.floor(draw * commands.length)]?.kill();
      return;
    }
    const absenceMs = 100 + draw * LONGEST_ABSENCE_MS;
    const back = (victim === 's3' ? this.restartS3(absenceMs) : this.restartTemporal(absenceMs)).then(() => {
      this.returning.delete(victim);
    });
    back.catch(() => {});
    this.returning.set(victim, back);
  }

  async untilWhole(): Promise<void> {
    await Promise.all(this.returning.values());
    await this.lab.until('every command to be back', () => this.isWhole || Boolean(this.finished), RECOVERY_MS);
  }

  async stop(): Promise<void> {
    await Promise.allSettled(this.returning.values());
    await Promise.all([...this.workers, this.cli].map((command) => command?.stop()));
    await this.s3.close();
  }

  private async restartS3(absenceMs: number): Promise<void> {
    this.storeDownSince = performance.now();
    await this.s3.killServer();
    await sleep(absenceMs);
    await this.s3.startServer();
    this.storeDownSince = undefined;
  }

  private async restartTemporal(absenceMs: number): Promise<void> {
    const server = await runningTemporal(this.lab.home);
    if (!server) throw new Error('Temporal has ended without being killed.');
    process.kill(server.pid, 'SIGKILL');
    await sleep(absenceMs);
    await this.lab.up();
  }
}
