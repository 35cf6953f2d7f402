import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from './lab';

const ROOT = join(__dirname, '../..');

/** A copy of the build in which one file under `dist/` is changed. Returns its program, for `lab.cli`. */
export function changedBuild(lab: Lab, file: string, from: RegExp, to: string): string {
  const build = join(lab.folder, 'changed-build');
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(build, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(build, 'node_modules'));
  const path = join(build, 'dist', file);
  const code = readFileSync(path, 'utf8');
  if (!from.test(code)) throw new Error(`dist/${file} has nothing that matches ${from}.`);
  writeFileSync(path, code.replace(from, to));
  return join(build, 'dist/cli/main.js');
}
