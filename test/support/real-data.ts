import { join } from 'node:path';

const folder = process.env.VIDQA_DATA;

/** `describe` for tests on the public benchmark files, which are not part of this repository. */
export function describeWithData(title: string, tests: () => void) {
  if (folder) return describe(title, tests);
  process.stderr.write(`Skipped, because VIDQA_DATA is not set: ${title}\n`);
  describe.skip(title, tests);
}

export function dataFile(path: string) {
  return join(folder ?? '', path);
}
