import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '../../../lib/core/input-error';

const root = mkdtempSync(join(tmpdir(), 'vidqa-datasets-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new folder with these files. What is not text or bytes is written as JSON. */
export function folderWith(files: Record<string, unknown>) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
    writeFileSync(join(folder, name), isRaw ? (content as string) : JSON.stringify(content));
  }
  return folder;
}

export function fileWith(name: string, content: unknown) {
  return join(folderWith({ [name]: content }), name);
}

/** The message of the `InputError` that the work must end in. */
export async function refusal(work: Promise<unknown>) {
  const error = await work.then(
    () => 'It was accepted.',
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message as string;
}
