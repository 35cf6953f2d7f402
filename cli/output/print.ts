import { writeFile } from 'node:fs/promises';
import type { OptionValues } from 'commander';
import { InputError } from '../../lib/core/input-error';

/** Text from files and models must not control the terminal, so its control characters are shown as escapes. */
export function escapeControls(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function notify(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${escapeControls(line)}\n`);
}

/** Prints a result as JSON or as text, as the flags say. */
export function print<T>({ json }: OptionValues, value: T, asText: (value: T) => string): void {
  process.stdout.write(`${escapeControls(json ? JSON.stringify(value, null, 2) : asText(value))}\n`);
}

/** Writes a file's text to `-o FILE`, else to standard output. */
export async function writeOutput({ output, json }: OptionValues, text: string): Promise<void> {
  if (output) {
    await writeFile(output, text).catch((error: Error) => {
      throw new InputError(`${output} cannot be written: ${error.message}`);
    });
    print({ json }, { file: output as string }, ({ file }) => `Wrote ${file}`);
  } else if (json) print({ json }, { text }, String);
  else process.stdout.write(process.stdout.isTTY ? escapeControls(text.replaceAll('\r\n', '\n')) : text);
}

export const EXIT = { error: 1, badInput: 2, failedQuestions: 3, paused: 4 } as const;
