import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { runningTemporal } from '../../infra/temporal-server';
import type { Ended, Lab, Started } from '../support/lab';
import type { SlowStore } from '../support/slow-store';

export const CONCURRENCY = 4;
export const CRAWL_MS = 1000;

/** With `VIDQA_TEST_STORE=slow`, a trial that has a slow store keeps every run there but the calm one. */
const ALL_ON_SLOW_STORE = process.env.VIDQA_TEST_STORE === 'slow';

// A test gives several commands, and waits out Temporal's time-outs, perhaps on a busy machine.
jest.setTimeout(400_000);

/** One VideoEvent run, given again and again under new names. Each name has its own store, so it buys every reply. */
export class Trial {
  readonly calls: number;
  private calmRows: unknown;
  private readonly slowNames = new Set<string>();

  constructor(
    private readonly lab: Lab,
    readonly questions: number,
    private readonly captions: number,
    private readonly slowStore?: SlowStore,
  ) {
    this.calls = questions * (captions + 1);
  }

  store(name: string) {
    return this.slowStoreOf(name)?.location(name) ?? join(this.lab.folder, 'stores', name);
  }

  /** Keeps the run of this name on S3 at 100 ms a request, in place of a folder. */
  keepOnSlowStore(name: string) {
    if (!this.slowStore) throw new Error('This trial was given no slow store.');
    this.slowNames.add(name);
  }

  /** Deletes a run's records from its store, and leaves the replies. */
  async deleteRun(name: string) {
    const slowStore = this.slowStoreOf(name);
    if (slowStore) await slowStore.deleteAll(`${name}/runs/${name}/`);
    else rmSync(join(this.store(name), 'runs', name), { recursive: true });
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
    await lab.until('an outcome', () => this.hasOutcome(name));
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

  private slowStoreOf(name: string) {
    return this.slowNames.has(name) || (ALL_ON_SLOW_STORE && name !== 'calm') ? this.slowStore : undefined;
  }

  private async hasOutcome(name: string) {
    const page = `runs/${name}/outcomes/0.json.gz`;
    const slowStore = this.slowStoreOf(name);
    return slowStore ? (await slowStore.keys(`${name}/${page}`)).length > 0 : existsSync(join(this.store(name), page));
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
