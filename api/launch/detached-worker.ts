import { withRun } from '../settings/with-run';
import { READY } from './detach';
import { workerQueuesOf } from './launch';
import { RunWorkflowHandle } from './run-workflow-handle';
import { prepareWorkers } from './serve';
import { storedLaunch } from './stored-launch';
import { superviseRun } from './supervise-run';

// The program that `--detach` starts.
const [home, name = '', epoch] = process.argv.slice(2);
const stopping = new AbortController();
process.once('SIGTERM', () => stopping.abort());

withRun(name, { home, notify: console.log }, async (opened) => {
  const control = await opened.run.control.get();
  const launch = await storedLaunch(opened, {});
  const { target, serve } = await prepareWorkers(launch.settings, workerQueuesOf(launch));
  const workflow = await RunWorkflowHandle.connect(target, name, control?.workflowId ?? name);
  const workers = await serve(opened.run.store);
  console.log(READY);
  // The command that started this process looks for it, and a short run could end before it has.
  const seen = new Promise((resolve) => setTimeout(resolve, 1000));
  const { state, reason } = await superviseRun(launch, workflow, workers, {
    signal: stopping.signal,
    epoch: Number(epoch),
  });
  console.log(`The run is ${state}. ${reason ?? ''}`);
  await seen;
}).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
