import { setTimeout as sleep } from 'node:timers/promises';
import type { Ended, Started } from '../../test/support/lab';

const RESTART_MS = 500;
const FINISHED_CODES = [0, 3];

/** A command that is given again whenever it is killed, fails or pauses, as a supervisor or a patient user would. */
export class KeptAlive {
  finished: Ended | undefined;
  private current: Started | undefined;
  private stopping = false;
  private readonly loop: Promise<void>;

  constructor(
    start: () => Started,
    /** What it prints once it is at work. */
    private readonly ready: RegExp,
    onExit: (ended: Ended) => void,
  ) {
    this.loop = (async () => {
      while (!this.stopping && !this.finished) {
        this.current = start();
        const ended = await this.current.ended;
        this.current = undefined;
        if (ended.code !== null && FINISHED_CODES.includes(ended.code)) this.finished = ended;
        else if (ended.code !== null) onExit(ended);
        await sleep(RESTART_MS);
      }
    })();
  }

  get isAtWork(): boolean {
    return this.ready.test(this.current?.output() ?? '');
  }

  kill(): void {
    this.current?.child.kill('SIGKILL');
    this.current = undefined;
  }

  stop(): Promise<void> {
    this.stopping = true;
    this.kill();
    return this.loop;
  }
}
