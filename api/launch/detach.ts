import { dirname, join } from 'node:path';
import { startService } from '../../infra/background-service';
import type { Control } from '../../lib/core/control';
import type { Launch } from './launch';

export const READY = 'Serving the run';
const PROGRAM = join(dirname(require.resolve('#package.json')), 'dist/api/launch/detached-worker.js');

/** Serves a run's queues from a background process, which ends when the run does, or pauses, or with `vidqa down`. */
export async function detach({ run, settings }: Launch, { epoch }: Control): Promise<void> {
  await startService(settings.home, {
    name: `worker-${run.name}-${epoch}`,
    // Keys reach it through its environment, never through a file.
    command: () => ({
      program: process.execPath,
      args: [PROGRAM, settings.home, run.name, String(epoch)],
      env: process.env,
    }),
    isReady: (log) => log.includes(READY),
  });
}
