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
