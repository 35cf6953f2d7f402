import { BUILT_BUNDLES, workflowBundle } from './workflow-bundle';

// Run by `npm run build`.
void workflowBundle([], BUILT_BUNDLES);
