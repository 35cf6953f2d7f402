import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program to its end, without a shell. Gives all that it printed, or throws with its error output. */
export async function runProgram(
  program: string,
  args: readonly string[],
  options: { env?: NodeJS.ProcessEnv; timeout?: number } = {},
): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(program, args, { ...options, maxBuffer: 64 * 2 ** 20 });
  return stdout + stderr;
}

const PASSED_ON = /^(PATH|HOME|TMPDIR|TZ|LANG|(DY)?LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES)$/;

/** The variables that a third-party program needs to run, without the user's API keys or vidqa's settings. */
export function minimalEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
}
