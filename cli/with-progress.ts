import type { OptionValues } from 'commander';
import type { RunStatus } from '../api';
import type { LaunchOptions } from '../api/prepare/run-options';
import { EXIT, notify, print } from './output/print';
import { Progress } from './output/progress';
import { statusText } from './output/status-text';

/** The first Ctrl-C aborts the signal. The second ends the process. */
export function interruption(message: string, exitCode: number): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      // npm passes a terminal's Ctrl-C on, so one may arrive twice.
      if (firstAt !== undefined && Date.now() - firstAt > 500) process.exit(exitCode);
      if (firstAt === undefined) notify(`\n${message} Ctrl-C again leaves at once.`);
      firstAt ??= Date.now();
      controller.abort();
    });
  }
  return controller.signal;
}

/** Runs `work` with a progress display, and pauses it on Ctrl-C. */
export async function withProgress<T>(
  work: (options: Pick<LaunchOptions, 'signal' | 'onProgress'>) => Promise<T>,
): Promise<T> {
  const progress = new Progress();
  const signal = interruption('Pausing, and storing the replies in flight.', EXIT.paused);
  try {
    return await work({ signal, onProgress: (status) => progress.show(status) });
  } finally {
    progress.stop();
  }
}

/** Prints how a run has ended, and sets the exit code. */
export function conclude(status: RunStatus, flags: OptionValues): void {
  print(flags, status, statusText);
  const { name, state, reason, resumeCommand, variants } = status;
  if (state === 'paused' || state === 'cancelled') {
    if (flags.json) notify(`The run is ${state}. ${reason}`);
    notify(`To go on: ${resumeCommand}`);
    process.exitCode = EXIT.paused;
  } else if (state === 'running') notify(`It goes on in the background. See it with: vidqa status ${name}`);
  else if (variants.some(({ failed }) => failed > 0)) {
    notify(`To see the failed questions: vidqa export ${name} --format csv. To ask them again: vidqa retry ${name}`);
    process.exitCode = EXIT.failedQuestions;
  }
}
