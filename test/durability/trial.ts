import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { runningTemporal } from '../../infra/temporal-server';
import type { Ended, Lab, Started } from '../support/lab';

export const CONCURRENCY = 4;
export const CRAWL_MS = 1000;

// A test gives several commands, and waits out Temporal's time-outs, perhaps on a busy machine.
jest.setTimeout(400_000);

/** One VideoEvent run, given again and again under new names. Each name has its own store, so it buys every reply. */
export class Trial {
  readonly calls: number;
  private calmRows: unknown;

  constructor(
    private readonly lab: Lab,
    readonly questions: number,
    private readonly captions: number,
  ) {
    this.calls = questions * (captions + 1);
  }

  store(name: string) {
    return join(this.lab.folder, 'stores', name);
  }

  command(name: string, ...more: string[]) {
    return [
      ...['run', 'videoevent', ...this.lab.data(this.questions, this.captions), ...this.lab.model('scripted')],
      ...['--set', 'background=none', '--name', name, '--store', this.store(name), '--json'],
      ...['--concurrency', String(CONCURRENCY), ...more],
    ];
  }

  /** Makes the undisturbed run, named `calm`, that the others must equal. */
  async runCalmly() {
    expect((await this.lab.vidqa(this.command('calm'))).code).toBe(0);
    this.calmRows = await this.rows('calm');
    await this.lab.reset();
  }

  /** Starts a run, and slows it to a crawl once it has stored an outcome. */
  async underWay(name: string, ...more: string[]): Promise<Started> {
    const { lab } = this;
    await lab.script({ latencyMs: 20 });
    const started = lab.start(this.command(name, ...more));
    await lab.untilServed(this.calls / 3);
    await lab.script({ latencyMs: CRAWL_MS });
    await lab.until('an outcome', () => existsSync(join(this.store(name), 'runs', name, 'outcomes/0.json.gz')));
    return started;
  }

  /** Gives a command at full speed, by default the run's own, and expects the calm run's results. */
  async finish(name: string, command = this.command(name)) {
    await this.lab.script({ latencyMs: null });
    await this.expectCalmEnd(name, await this.lab.vidqa(command));
  }

  async expectCalmEnd(name: string, ended: Ended) {
    expect(ended.json).toMatchObject({ state: 'completed', reason: null, variants: [{ answered: this.questions }] });
    expect(ended.code).toBe(0);
    expect(await this.rows(name)).toEqual(this.calmRows);
  }

  private async rows(name: string) {
    return (await this.lab.vidqa(['export', name, '--json'])).json;
  }
}

export async function withTemporal<T>(lab: Lab, work: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect({ address: (await runningTemporal(lab.home))!.address });
  return work(new Client({ connection })).finally(() => connection.close());
}

/** The id of a run's workflow, from the link in its status. */
export function workflowIdOf({ link }: { link: string }): string {
  return decodeURIComponent(link.split('/').at(-1)!);
}

export function openQuestions(lab: Lab, name: string): Promise<number> {
  const query = `VidqaRun = '${name}' AND WorkflowType = 'question' AND ExecutionStatus = 'Running'`;
  return withTemporal(lab, async (client) => (await client.workflow.count(query)).count);
}
