import { setTimeout as sleep } from 'node:timers/promises';
import { Ownership } from '../../lib/store/runs/ownership';
import { newWorkerId } from '../../lib/store/worker-id';
import { withRun } from '../settings/with-run';
import { READY } from './detach';
import { placementOf, workerQueuesOf } from './launch';
import { prepareWorkers } from './serve';
import { storedLaunch } from './stored-launch';
import { superviseRun } from './supervise-run';

// The program that `--detach` starts.
const [home, name = '', epoch] = process.argv.slice(2);
const stopping = new AbortController();
process.once('SIGTERM', () => stopping.abort());

withRun(name, { home, notify: console.log }, async (opened) => {
  const launch = await storedLaunch(opened, { signal: stopping.signal });
  const { target, serve } = await prepareWorkers(launch.settings, workerQueuesOf(launch));
  const id = newWorkerId();
  const ownership = new Ownership(opened.run, id);
  const workers = await serve(opened.run.store, id, stopping.signal);
  let seen: Promise<void> | undefined;
  const ready = (): void => {
    if (!seen) console.log(READY);
    // The command that started this process looks for that line, and a short run could end before it has.
    seen ??= sleep(1000);
  };
  const parts = { placement: placementOf(launch, target), ownership, workers, epoch: Number(epoch), onDriven: ready };
  const { state, reason } = await superviseRun(launch, parts).finally(() => ownership.release());
  ready();
  console.log(`The run is ${state}. ${reason ?? ''}`);
  await seen;
}).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
