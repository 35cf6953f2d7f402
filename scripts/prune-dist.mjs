// The first step of `npm run build`. The output of a moved or deleted source file would be packed, and would change the
// hash of the workflow code. The rest of dist/ stays, because a worker may be running from it.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

for (const path of existsSync('dist') ? readdirSync('dist', { recursive: true }) : []) {
  const source = path.replace(/\.(js|d\.ts)$/, '.ts');
  if (!path.startsWith('bundles') && !existsSync(source)) rmSync(join('dist', path), { recursive: true, force: true });
}
