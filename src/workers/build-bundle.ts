import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_BUNDLES, workflowBundle } from './workflow-bundle';

// The last step of `npm run build`.
chmodSync(join(__dirname, '../cli/main.js'), 0o755);
void workflowBundle([], BUILT_BUNDLES);
