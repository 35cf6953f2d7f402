import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_BUNDLES, workflowBundle } from './workflow-bundle';

// The last step of `npm run build`.
chmodSync(join(__dirname, '../cli/main.js'), 0o755);
void workflowBundle([], BUILT_BUNDLES).then(({ hash }) => {
  // Bundles of earlier builds would otherwise be packed.
  for (const file of readdirSync(BUILT_BUNDLES)) {
    if (file.endsWith('.js') && file !== `${hash}.js`) rmSync(join(BUILT_BUNDLES, file));
  }
});
