import assert from 'node:assert/strict';
import type { Started } from '../../test/support/lab';
import type { SlowStore } from '../../test/support/slow-store';
import type { Bench } from './bench';
import { VIDEOEVENT } from './subset';

export const CAPTIONS = 180;

/** A VideoEvent run on made-up questions, with an ample budget, on S3, in a home and a store of its own. */
export interface SharedRun {
  home: string;
  /** The arguments of `run`. */
  args: string[];
  /** Starts workers, each on a machine of its own, and waits until they serve. */
  addWorkers(count: number): Promise<Started[]>;
}

export async function sharedRun(bench: Bench, s3: SlowStore, name: string, questions: number): Promise<SharedRun> {
  await bench.reset();
  const home = await bench.useHome(name);
  const temporal = await bench.up();
  const paid = { baseUrl: bench.server.url, prices: { input: 0.1, output: 0.4 } };
  const place = ['--config', bench.writeConfig({ models: { paid } }, 'paid.yaml'), '--store', s3.location(name)];
  const data = bench.data(questions, CAPTIONS);
  return {
    home,
    args: [...VIDEOEVENT, ...data, '--model', 'paid', '--budget', '10000', '--name', name, ...place],
    addWorkers: (count) =>
      Promise.all(
        Array.from({ length: count }, (_, index) => bench.worker(place, bench.machine(`${name}-${index}`, temporal))),
      ),
  };
}

export function assertAllAlive(commands: Started[]): void {
  const gone = commands.find(({ child }) => child.exitCode !== null || child.signalCode !== null);
  assert(!gone, `A command left early:\n${gone?.output().slice(-2000)}`);
}
